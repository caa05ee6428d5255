package io.cleave.control.store;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.h2.engine.Constants;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.h2.store.fs.FilePath;
import org.springframework.jdbc.UncategorizedSQLException;

/** What it takes to make H2's file keep every commit through a crash, and stay small. */
final class EmbeddedFile {
    private static final int TARGET_FILL_PERCENT = 50;
    private static final int COMPACTION_BYTES = 1 << 20;

    private EmbeddedFile() {}

    /** Recovers the folder's file, and returns the JDBC URL under which each commit is written at once. */
    static String open(Path folder) {
        FilePath.register(new SyncedFilePath());
        String name = SyncedFilePath.SCHEME + ":" + folder.resolve("topology");
        if (name.contains(";")) {
            throw new IllegalArgumentException(
                    "the embedded database cannot be kept in a path with a semicolon: " + folder);
        }
        // Once space has been reused, H2's quick recovery can stop at an older commit. This scans the whole file.
        new MVStore.Builder()
                .fileName(name + Constants.SUFFIX_MV_FILE)
                .recoveryMode()
                .autoCommitDisabled()
                .open()
                .close();
        return "jdbc:h2:" + name + ";WRITE_DELAY=0;RETENTION_TIME=0;DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0";
    }

    /**
     * Gathers scattered live pages, so that the space between them is reused. H2 leaves this to a background thread,
     * which it does not run when commits are written at once.
     */
    static void compact(DataSource source) {
        try (Connection connection = source.getConnection()) {
            SessionLocal session =
                    (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
            session.getDatabase().getStore().getMvStore().compact(TARGET_FILL_PERCENT, COMPACTION_BYTES);
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("compacting the embedded database", null, failure);
        }
    }
}
