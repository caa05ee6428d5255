package io.cleave.model.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.commons.codec.digest.DigestUtils;

/** What is stored in the place of a secret. */
public final class Hashes {
    private static final String SCHEME = "pbkdf2-sha512";
    private static final int ITERATIONS = 210_000;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Takes as long to check as any user's, and matches no password. */
    static final String OF_NOBODY = String.join("$", SCHEME, "" + ITERATIONS, random(), random());

    private Hashes() {}

    /** 144 random bits, as text that is safe in a URL. */
    public static String random() {
        byte[] bytes = new byte[18];
        RANDOM.nextBytes(bytes);
        return Base64.getUrlEncoder().encodeToString(bytes);
    }

    public static String digest(String secret) {
        return DigestUtils.sha256Hex(secret);
    }

    /** Takes the same time however much of the two agrees. */
    public static boolean same(String one, String other) {
        return MessageDigest.isEqual(one.getBytes(UTF_8), other.getBytes(UTF_8));
    }

    /** Slow by design. The result names its scheme and its cost, so that either can change. */
    public static String ofPassword(String password) {
        return derive(password, ITERATIONS, random());
    }

    static boolean isOfPassword(String hash, String password) {
        String[] parts = hash.split("\\$", -1);
        return same(hash, derive(password, Integer.parseInt(parts[1]), parts[2]));
    }

    private static String derive(String password, int iterations, String salt) {
        try {
            byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA512")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt.getBytes(UTF_8), iterations, 256))
                    .getEncoded();
            return String.join(
                    "$", SCHEME, "" + iterations, salt, HexFormat.of().formatHex(key));
        } catch (GeneralSecurityException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
