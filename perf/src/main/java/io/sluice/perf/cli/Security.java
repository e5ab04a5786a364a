package io.sluice.perf.cli;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContextBuilder;
import io.sluice.Settings;
import io.sluice.verbs.Address;
import io.sluice.verbs.Scheme;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options for a shared secret and for TLS. They name files, so no secret shows in ps. */
public final class Security {
  private static final String SECRET = "--secret-file";
  private static final String CERT = "--tls-cert";
  private static final String KEY = "--tls-key";
  private static final String CA = "--tls-ca";
  private static final int MIN_SECRET_BYTES = 16;
  private static final int MAX_SECRET_BYTES = 1024;
  private static final int MAX_PEM_BYTES = 1 << 20;

  @Option(
      names = SECRET,
      paramLabel = "FILE",
      description = "A secret that both ends must have. A final newline is not part of it.")
  private @Nullable Path secretFile;

  @Option(
      names = CERT,
      paramLabel = "PEM",
      description = "On tcp://, this end's certificate and its chain. Needed to listen with TLS.")
  private @Nullable Path certFile;

  @Option(names = KEY, paramLabel = "PEM", description = "That certificate's private key.")
  private @Nullable Path keyFile;

  @Option(
      names = CA,
      paramLabel = "PEM",
      description =
          "On tcp://, the certificates to trust. Needed to connect with TLS. With it, a listener requires client certificates.")
  private @Nullable Path caFile;

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec command;

  private record Identity(PrivateKey key, List<X509Certificate> chain) {}

  /** Secures a node that listens on {@code address}. */
  public Settings.Builder listening(Address address, Settings.Builder settings) {
    if (usesTls(address)) {
      Identity own = identity();
      SslContextBuilder tls = SslContextBuilder.forServer(own.key(), own.chain());
      if (caFile != null) {
        tls.trustManager(certificates(CA, caFile)).clientAuth(ClientAuth.REQUIRE);
      }
      encrypt(settings, tls);
    }
    return withSecret(settings);
  }

  /** Secures a node that connects to {@code address}, if it connects at all. */
  public Settings.Builder connecting(@Nullable Address address, Settings.Builder settings) {
    if (usesTls(address)) {
      if (caFile == null) {
        throw wrong("To connect with TLS, give " + CA + " the certificates to trust.");
      }
      SslContextBuilder tls = SslContextBuilder.forClient().trustManager(certificates(CA, caFile));
      if (certFile != null || keyFile != null) {
        Identity own = identity();
        tls.keyManager(own.key(), own.chain());
      }
      encrypt(settings, tls);
    }
    return withSecret(settings);
  }

  /** The options for a second process, which listens for this one. */
  public List<String> forListener() {
    List<String> options = new ArrayList<>();
    if (secretFile != null) {
      options.add(SECRET + "=" + secretFile);
    }
    if (caFile != null || certFile != null || keyFile != null) {
      identity();
      options.addAll(List.of(CERT + "=" + certFile, KEY + "=" + keyFile));
    }
    return options;
  }

  /** The library would leave another scheme in the clear, so the options are refused there. */
  private boolean usesTls(@Nullable Address address) {
    if (certFile == null && keyFile == null && caFile == null) {
      return false;
    }
    if (address == null) {
      throw wrong("The TLS options need a tcp:// address.");
    }
    if (address.scheme() != Scheme.TCP) {
      throw wrong(
          "TLS works only on tcp://, so %s would not be encrypted. Use tcp://, or leave out the TLS options."
              .formatted(address));
    }
    return true;
  }

  private Identity identity() {
    if (certFile == null || keyFile == null) {
      throw wrong(
          "This end's certificate needs both %s and %s, and %s is missing."
              .formatted(CERT, KEY, certFile == null ? CERT : KEY));
    }
    List<X509Certificate> chain = certificates(CERT, certFile);
    return new Identity(
        read(KEY, keyFile, MAX_PEM_BYTES, pem -> new Pem(pem).keyOf(chain.getFirst())), chain);
  }

  private List<X509Certificate> certificates(String option, Path file) {
    return read(option, file, MAX_PEM_BYTES, pem -> new Pem(pem).certificates());
  }

  private void encrypt(Settings.Builder settings, SslContextBuilder tls) {
    try {
      settings.tls(tls.build());
    } catch (SSLException e) {
      throw wrong(
          "The TLS files cannot be used: %s. In %s, each certificate must be followed by its issuer's."
              .formatted(Failure.describe(e.getCause() == null ? e : e.getCause()), CERT));
    }
  }

  private Settings.Builder withSecret(Settings.Builder settings) {
    return secretFile == null
        ? settings
        : settings.secret(read(SECRET, secretFile, MAX_SECRET_BYTES, Security::secretIn));
  }

  private static byte[] secretIn(byte[] file) {
    if (new Pem(file).hasBlocks()) {
      throw new IllegalArgumentException(
          "It is a PEM file, not a secret. Check that the files are not swapped");
    }
    if (file.length < MIN_SECRET_BYTES) {
      throw new IllegalArgumentException(
          "A secret needs %d bytes or more, besides a final newline. Make one with 'openssl rand -hex 32'"
              .formatted(MIN_SECRET_BYTES));
    }
    return file;
  }

  private static byte[] withoutFinalNewline(byte[] file) {
    int length = file.length;
    if (length > 0 && file[length - 1] == '\n') {
      length -= length > 1 && file[length - 2] == '\r' ? 2 : 1;
    }
    return Arrays.copyOf(file, length);
  }

  private <T> T read(String option, Path file, int maxBytes, Function<byte[], T> parser) {
    String problem;
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = withoutFinalNewline(in.readNBytes(maxBytes + "\r\n".length() + 1));
      if (bytes.length > 0 && bytes.length <= maxBytes) {
        return parser.apply(bytes);
      }
      problem =
          bytes.length == 0 ? "The file is empty" : "It may have at most " + maxBytes + " bytes";
    } catch (IOException e) {
      problem = Failure.reason(e);
    } catch (IllegalArgumentException e) {
      problem = e.getMessage();
    }
    throw wrong(option + ": " + file + ": " + problem + ".");
  }

  private ParameterException wrong(String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
