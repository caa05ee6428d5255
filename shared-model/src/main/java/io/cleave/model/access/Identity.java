package io.cleave.model.access;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * A user, or with {@code key} one of that user's API keys.
 *
 * @param external null for a user that the cluster stores
 */
public record Identity(
        User user,
        @Nullable ApiKey key,
        Rights rights,
        @Nullable ExternalUser external) {
    public Identity(User user, @Nullable ApiKey key, Rights rights) {
        this(user, key, rights, null);
    }
    /** As messages and the history of operations name it. */
    public String label() {
        return key == null ? user.name() : "%s (API key %s)".formatted(user.name(), key.name());
    }

    /** Stays the same for as long as the credentials do, and does not reveal them. */
    public String ticket() {
        if (external != null) {
            return external.ticket();
        }
        return key == null
                ? Directory.USERS + user.name() + "/"
                        + Hashes.digest(user.passwordHash()).substring(0, 16)
                : Directory.KEYS + key.id() + "/";
    }

    /** The same words for a name that exists and one that does not. */
    public CleaveException lacks(Privilege privilege, @Nullable String name) {
        return new CleaveException(
                ErrorCode.FORBIDDEN,
                "[%s] lacks the privilege [%s]%s"
                        .formatted(label(), privilege.label(), name == null ? "" : " on [%s]".formatted(name)));
    }
}
