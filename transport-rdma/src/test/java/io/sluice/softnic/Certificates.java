package io.sluice.softnic;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;

/** A certificate for 127.0.0.1, made afresh by the JDK's keytool, and contexts that use it. */
final class Certificates {
  static final SslContext SERVER;
  static final SslContext CLIENT;

  static {
    try {
      Path folder = Files.createTempDirectory("sluice-tls");
      Path file = folder.resolve("keys.p12");
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
      command.addAll(
          List.of("-genkeypair", "-keyalg", "EC", "-alias", "test", "-dname", "CN=test"));
      command.addAll(
          List.of(
              "-ext", "SAN=ip:127.0.0.1", "-storepass", "secret", "-keystore", file.toString()));
      assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
      KeyStore store = KeyStore.getInstance(file.toFile(), "secret".toCharArray());
      Files.delete(file);
      Files.delete(folder);
      X509Certificate certificate = (X509Certificate) store.getCertificate("test");
      PrivateKey key = (PrivateKey) store.getKey("test", "secret".toCharArray());
      SERVER = SslContextBuilder.forServer(key, certificate).build();
      CLIENT = SslContextBuilder.forClient().trustManager(certificate).build();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private Certificates() {}
}
