package io.cleave.node.coordination.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.config.NodeProperties;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.HKDFParameterSpec;
import org.springframework.stereotype.Component;

/** Encrypts remotes' credentials with AES-GCM, under a key that only the holders of the cluster secret can derive. */
@Component
final class CredentialCipher {
    private static final byte FORMAT = 1;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final SecureRandom random = new SecureRandom();
    private final SecretKey key;

    CredentialCipher(NodeProperties properties) throws GeneralSecurityException {
        key = KDF.getInstance("HKDF-SHA256")
                .deriveKey(
                        "AES",
                        HKDFParameterSpec.ofExtract()
                                .addIKM(properties.clusterSecret().getBytes(UTF_8))
                                .thenExpand("cleave remote credentials".getBytes(UTF_8), 32));
    }

    /** The format, a nonce and the cipher text, in base 64. */
    String seal(String remote, String credentials) {
        byte[] nonce = new byte[NONCE_BYTES];
        random.nextBytes(nonce);
        try {
            byte[] text = cipher(Cipher.ENCRYPT_MODE, remote, nonce).doFinal(credentials.getBytes(UTF_8));
            return Base64.getEncoder()
                    .encodeToString(ByteBuffer.allocate(1 + NONCE_BYTES + text.length)
                            .put(FORMAT)
                            .put(nonce)
                            .put(text)
                            .array());
        } catch (GeneralSecurityException failure) {
            throw new IllegalStateException(failure);
        }
    }

    byte[] open(String remote, String sealed) {
        byte[] bytes = Base64.getDecoder().decode(sealed);
        int start = 1 + NONCE_BYTES;
        try {
            if (bytes[0] == FORMAT) {
                return cipher(Cipher.DECRYPT_MODE, remote, Arrays.copyOfRange(bytes, 1, start))
                        .doFinal(bytes, start, bytes.length - start);
            }
        } catch (GeneralSecurityException _) {
            // Refused below.
        }
        throw new CleaveException(
                ErrorCode.CONNECT_TRANSPORT,
                "its credentials were stored under another cluster secret; set them again");
    }

    private Cipher cipher(int mode, String remote, byte[] nonce) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce));
        cipher.updateAAD(remote.getBytes(UTF_8));
        return cipher;
    }
}
