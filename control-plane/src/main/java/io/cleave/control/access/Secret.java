package io.cleave.control.access;

import java.security.MessageDigest;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** A secret from the environment. No hash of it is stored, so it needs no slow one: a check costs one SHA-256. */
final class Secret {
    private final byte[] digest;

    Secret(String value) {
        digest = DigestUtils.sha256(value);
    }

    /** Takes the same time however much of the offer is right. */
    boolean matches(@Nullable Object offered) {
        return offered != null && MessageDigest.isEqual(digest, DigestUtils.sha256(offered.toString()));
    }
}
