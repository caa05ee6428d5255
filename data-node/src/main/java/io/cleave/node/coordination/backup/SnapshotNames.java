package io.cleave.node.coordination.backup;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Locale;
import java.util.regex.Pattern;

/** The names of repositories and snapshots. */
public final class SnapshotNames {
    private static final Pattern VALID = Pattern.compile("[A-Za-z0-9][\\w.:@+=-]{0,79}");

    private SnapshotNames() {}

    /** A snapshot's name has no capitals, since some file systems would not tell them apart. */
    public static String checked(String kind, String name) {
        boolean snapshot = kind.equals("snapshot");
        if (!VALID.matcher(name).matches() || (snapshot && !name.equals(name.toLowerCase(Locale.ROOT)))) {
            throw new CleaveException(
                    snapshot ? ErrorCode.INVALID_SNAPSHOT_NAME : ErrorCode.ILLEGAL_ARGUMENT,
                    "Invalid %s name [%s]: use up to 80 %sletters, digits or any of _ . : @ + = -, and start with a letter or a digit"
                            .formatted(kind, name, snapshot ? "lower-case " : ""));
        }
        return name;
    }

    public static CleaveException missing(String repository, String snapshot) {
        return new CleaveException(ErrorCode.SNAPSHOT_MISSING, "[%s:%s] is missing".formatted(repository, snapshot));
    }
}
