package io.sluice.perf.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The certificates and the key in a PEM file. A fault is an {@link IllegalArgumentException} that
 * names it, and never quotes the file.
 */
final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----([^-]*+)-----END \\1-----");
  private static final String CERTIFICATE = "CERTIFICATE";
  private static final String KEY = "PRIVATE KEY";
  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

  private final String text;

  Pem(byte[] file) {
    text = new String(file, ISO_8859_1);
  }

  boolean hasBlocks() {
    return text.contains("-----BEGIN ");
  }

  /** All of them, in order. There is at least one. */
  List<X509Certificate> certificates() {
    List<X509Certificate> certificates = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (byte[] block : blocks(CERTIFICATE, KEY)) {
        certificates.add(
            (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block)));
      }
    } catch (CertificateException e) {
      throw damaged(CERTIFICATE);
    }
    return certificates;
  }

  /** The private key, which must be the one that {@code certificate} is for. */
  PrivateKey keyOf(X509Certificate certificate) {
    if (text.contains("BEGIN ENCRYPTED " + KEY) || text.contains("Proc-Type: 4,ENCRYPTED")) {
      throw new IllegalArgumentException(
          "The key is encrypted. Decrypt it with 'openssl pkey -in FILE -out NEW'");
    }
    if (text.contains("BEGIN RSA " + KEY) || text.contains("BEGIN EC " + KEY)) {
      throw new IllegalArgumentException(
          "The key is not in PKCS #8 form. Convert it with 'openssl pkey -in FILE -out NEW'");
    }
    PublicKey expected = certificate.getPublicKey();
    PKCS8EncodedKeySpec encoded = new PKCS8EncodedKeySpec(blocks(KEY, CERTIFICATE).getFirst());
    try {
      PrivateKey key = KeyFactory.getInstance(expected.getAlgorithm()).generatePrivate(encoded);
      if (arePair(key, expected)) {
        return key;
      }
    } catch (InvalidKeySpecException | InvalidKeyException | SignatureException e) {
      throw new IllegalArgumentException(
          "The key does not match the certificate: it is damaged, or is not the same kind of %s key"
              .formatted(expected.getAlgorithm()));
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException(
          "The certificate's key is %s. Use RSA, EC or EdDSA".formatted(expected.getAlgorithm()));
    }
    throw new IllegalArgumentException(
        "The key does not match the certificate of %s, which is the first in its file"
            .formatted(certificate.getSubjectX500Principal()));
  }

  /** TLS does not check this, and would fail each handshake without saying why. */
  private static boolean arePair(PrivateKey key, PublicKey expected)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(SIGNATURES.getOrDefault(expected.getAlgorithm(), ""));
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(expected);
    return signature.verify(signed);
  }

  /** The contents of each block with this label, which users tend to swap with {@code other}. */
  private List<byte[]> blocks(String label, String other) {
    List<String> blocks =
        BLOCK
            .matcher(text)
            .results()
            .filter(block -> block.group(1).equals(label))
            .map(block -> block.group(2))
            .toList();
    if (blocks.size() != text.split("-----BEGIN " + label + "-----", -1).length - 1) {
      throw damaged(label);
    }
    if (blocks.isEmpty()) {
      throw new IllegalArgumentException(
          text.contains(other + "-----")
              ? "It holds a %s, but no %s. Check that the files are not swapped"
                  .formatted(other, label)
              : "It has no line '-----BEGIN %s-----'. Give a PEM file, in ASCII".formatted(label));
    }
    try {
      return blocks.stream().map(Base64.getMimeDecoder()::decode).toList();
    } catch (IllegalArgumentException e) {
      throw damaged(label);
    }
  }

  private static IllegalArgumentException damaged(String label) {
    return new IllegalArgumentException("A " + label + " in it is damaged or cut short");
  }
}
