package io.sluice.perf;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.perf.Commands.Running;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The secret and TLS options. In a command, {@code @name} is one of the files made here. */
class SecuringTest {
  private static final String SECRET = "correct horse battery staple";
  private static final String SERVER = " --tls-cert @server.crt --tls-key @server.key";
  private static final String CLIENT = " --tls-cert @client.crt --tls-key @client.key";

  @TempDir private static Path files;
  @RegisterExtension private final Commands sluice = new Commands();

  @BeforeAll
  static void makeFiles() throws Exception {
    makeIdentity("server", "EC");
    makeIdentity("client", "EC");
    makeIdentity("edwards", "Ed25519");
    String key = Files.readString(files.resolve("server.key"));
    String certificate = Files.readString(files.resolve("server.crt"));
    write("secret", SECRET);
    write("secret.lf", SECRET + "\n");
    write("secret.crlf", SECRET + "\r\n");
    write("secret.twice", SECRET + "\n\n");
    write("short", "fifteen letters\n");
    write("newline", "\n");
    write("empty", "");
    write("encrypted.key", key.replace("PRIVATE", "ENCRYPTED PRIVATE"));
    write("traditional.key", key.replace("PRIVATE", "EC PRIVATE"));
    write("cut.crt", certificate + certificate.substring(0, 200));
    write("both.pem", ("\uFEFFBag Attributes\n" + key + certificate).replace("\n", "\r\n"));
  }

  private static void makeIdentity(String name, String algorithm) throws Exception {
    Path file = files.resolve(name + ".p12");
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/keytool");
    command.addAll(
        words(
            "-genkeypair -alias own -storepass password -ext SAN=ip:127.0.0.1 -keyalg %s -dname CN=%s -keystore %s"
                .formatted(algorithm, name, file)));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    char[] password = "password".toCharArray();
    KeyStore store = KeyStore.getInstance(file.toFile(), password);
    write(name + ".crt", pem("CERTIFICATE", store.getCertificate("own").getEncoded()));
    write(name + ".key", pem("PRIVATE KEY", store.getKey("own", password).getEncoded()));
  }

  private static String pem(String label, byte[] contents) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(
            label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(contents), label);
  }

  private static void write(String name, String text) throws IOException {
    Files.writeString(files.resolve(name), text);
  }

  private static List<String> words(String command) {
    return List.of(command.replace("@", files + "/").split(" "));
  }

  private Running start(String command) throws IOException {
    return sluice.start(String.join(" ", words(command)));
  }

  /** Runs in this JVM, which is far quicker than starting one. */
  private static String errorsOf(int status, String command) {
    StringWriter errors = new StringWriter();
    assertThat(
            Sluice.commandLine()
                .setErr(new PrintWriter(errors))
                .execute(words(command).toArray(String[]::new)))
        .as(errors::toString)
        .isEqualTo(status);
    assertThat(errors.toString()).doesNotContain(SECRET);
    return errors.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "serve shm://x --secret-file @absent | absent: No such file",
        "serve shm://x --secret-file @ | Is a directory",
        "send shm://x @secret --secret-file @empty | empty: The file is empty",
        "ping shm://x --secret-file @short | needs 16 bytes or more",
        "stream shm://x --secret-file @newline | The file is empty",
        "demo --secret-file @server.crt | a PEM file, not a secret",
        "serve shm://x" + SERVER + " | shm://x would not be encrypted",
        "recv rdma://127.0.0.1:0 @copy" + SERVER + " | would not be encrypted",
        "sweep shm://x --p99 1ms --tls-ca @server.crt | would not be encrypted",
        "demo --tls-ca @server.crt | would not be encrypted",
        "doctor --tls-ca @server.crt | need a tcp:// address",
        "serve tcp://127.0.0.1:0 --tls-ca @server.crt | --tls-cert is missing",
        "serve tcp://127.0.0.1:0 --tls-cert @server.crt | --tls-key is missing",
        "demo tcp://127.0.0.1:0 --tls-ca @server.crt | --tls-cert is missing",
        "ping tcp://127.0.0.1:0" + CLIENT + " | give --tls-ca",
        "ping tcp://127.0.0.1:0 --tls-ca @secret | no line '-----BEGIN CERTIFICATE-----'",
        "ping tcp://127.0.0.1:0 --tls-ca @cut.crt | damaged or cut short",
        "ping tcp://127.0.0.1:0 --tls-ca /dev/zero | at most 1048576 bytes"
      })
  void aWrongOptionIsRefusedWithItsCause(String command, String cause) {
    assertThat(errorsOf(2, command)).contains(cause).hasLineCount(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "server.key | server.crt | holds a PRIVATE KEY, but no CERTIFICATE",
        "server.crt | server.crt | holds a CERTIFICATE, but no PRIVATE KEY",
        "server.crt | empty | The file is empty",
        "server.p12 | server.key | Give a PEM file",
        "server.crt | encrypted.key | The key is encrypted",
        "server.crt | traditional.key | not in PKCS #8 form",
        "server.crt | client.key | does not match the certificate of CN=server",
        "server.crt | edwards.key | does not match the certificate"
      })
  void aWrongKeyOrCertificateIsRefusedWithItsCause(String certificate, String key, String cause) {
    String command = "serve tcp://127.0.0.1:0 --tls-cert @" + certificate + " --tls-key @" + key;
    assertThat(errorsOf(2, command)).contains(cause).hasLineCount(2);
  }

  @Test
  void aFileReachesOnlyAReceiverThatIsTrustedAndTrustsItsSender() throws Exception {
    Running recv =
        start(
            "recv tcp://127.0.0.1:0 copy --tls-cert @both.pem --tls-key @both.pem --tls-ca @edwards.crt --secret-file @secret.crlf");
    String send = "send " + recv.address() + " @server.p12";
    String trusting = send + " --tls-ca @server.crt";
    String known = trusting + " --tls-cert @edwards.crt --tls-key @edwards.key";

    assertThat(errorsOf(1, send)).contains("the server needs --tls-cert");
    assertThat(errorsOf(1, send + " --tls-ca @client.crt")).contains("is not trusted");
    assertThat(errorsOf(1, known.replace("127.0.0.1", "localhost"))).contains("another name");
    assertThat(errorsOf(1, trusting)).contains("--tls-cert and --tls-key");
    assertThat(errorsOf(1, trusting + CLIENT)).contains("--tls-cert and --tls-key");
    assertThat(errorsOf(1, known)).contains("Only one end has a shared secret");
    assertThat(errorsOf(1, known + " --secret-file @secret.twice")).contains("different shared");
    errorsOf(0, known + " --secret-file @secret");

    assertThat(recv.succeeds().errors()).doesNotContain(SECRET);
    assertThat(sluice.file("copy")).hasSameBinaryContentAs(files.resolve("server.p12"));
  }

  @Test
  void aSecuredServerIsMeasuredAndTheSecretIsNotSaved() throws Exception {
    Running serve = start("serve tcp://127.0.0.1:0 --idle sleep --secret-file @secret" + SERVER);
    String options =
        serve.address()
            + " --secret-file @secret.lf --tls-ca @server.crt --idle sleep --warmup 0 --duration 100ms";

    errorsOf(0, "stream " + options);
    errorsOf(0, "ping " + options + " --no-causes --save " + sluice.file("run"));

    try (var saved = Files.list(sluice.file("run"))) {
      assertThat(saved.toList())
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file).content().doesNotContain(SECRET));
    }
    assertThat(
            start("doctor " + serve.address() + " --tls-ca @client.crt")
                .fails(1, "connect")
                .output())
        .contains("-> The server's certificate is not trusted");
  }
}
