package io.sluice.transport.session;

import io.sluice.transport.Limits;
import io.sluice.transport.link.Hello;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A shared secret, proved by a MAC over both ends' hellos, each of which holds a fresh challenge.
 */
public final class Secret {
  static final int PROOF_BYTES = 32;
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;
  private final SecureRandom random;

  public Secret(byte[] bytes) {
    key = new SecretKeySpec(bytes, ALGORITHM);
    try {
      // Seeded here and now, so that a poller never waits for the system's entropy.
      random = SecureRandom.getInstance("DRBG");
      random.nextBytes(new byte[1]);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM has no DRBG.", e);
    }
    newMac().doFinal();
  }

  Hello challenge(Limits limits, int features) {
    return Hello.of(limits, features | Hello.NEEDS_SECRET, random.nextLong(), random.nextLong());
  }

  /** The role is part of the proof, so that one end's proof cannot be reflected as the other's. */
  byte[] proof(boolean byInitiator, Hello prover, Hello verifier) {
    Mac mac = newMac();
    mac.update((byte) (byInitiator ? 'I' : 'A'));
    mac.update(prover.encode());
    return mac.doFinal(verifier.encode());
  }

  boolean isProof(byte[] claimed, boolean byInitiator, Hello prover, Hello verifier) {
    return MessageDigest.isEqual(claimed, proof(byInitiator, prover, verifier));
  }

  private Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM has no " + ALGORITHM + ".", e);
    }
  }
}
