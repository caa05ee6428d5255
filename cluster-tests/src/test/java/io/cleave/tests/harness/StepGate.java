package io.cleave.tests.harness;

import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Holds the control plane inside the transaction that takes a reshard to its next step, with a trigger in its database.
 * A fault can then be placed at exactly that step, and the product needs no hook for it.
 */
public final class StepGate implements AutoCloseable {
    /** A transaction, as a condition on the change that it journals. */
    public enum Before {
        /** The reshard is planned, and nothing is built. */
        BUILDING("new.body like '%\"BUILDING\"%'"),
        /** A target's primary is built, and its replica is about to be in sync. */
        ADMITTING("new.body like '%\"BUILDING\"%' and exists (select 1 from state where body like '%\"BUILDING\"%')"),
        /** A shard's lead passes to another copy for the first time. */
        PROMOTION("new.body like '%\"term\":2%'"),
        /** The targets are built and follow their sources. */
        CUT_OVER("new.body like '%\"RETIRED\"%'"),
        /** The targets serve, and the sources are still there. */
        REMOVING_SOURCES("""
                new.body like '%"owners"%' and new.body not like '%"RETIRED"%'
                and exists (select 1 from state where body like '%"RETIRED"%')""");

        private final String condition;

        Before(String condition) {
            this.condition = condition;
        }
    }

    private final Connection connection;

    public StepGate(String databaseUrl, Before step) throws SQLException {
        this(databaseUrl, step.condition);
    }

    /** Lets this many changes through, whatever they are, and holds the next. */
    public static StepGate after(String databaseUrl, int changes) throws SQLException {
        try (Connection connection = DriverManager.getConnection(databaseUrl);
                Statement statement = connection.createStatement();
                ResultSet latest = statement.executeQuery("select max(version) from journal")) {
            latest.next();
            return new StepGate(databaseUrl, "new.version > " + (latest.getLong(1) + changes));
        }
    }

    private StepGate(String databaseUrl, String condition) throws SQLException {
        connection = DriverManager.getConnection(databaseUrl);
        execute("select pg_advisory_lock(1)");
        execute("""
                create or replace function gate() returns trigger language plpgsql as $$
                begin
                  if %s then perform pg_advisory_xact_lock_shared(1); end if;
                  return new;
                end $$""".formatted(condition));
        execute("create or replace trigger gate before insert on journal for each row execute function gate()");
    }

    public void awaitHeld() {
        await().atMost(Layouts.PATIENCE).pollInterval(Layouts.POLL).until(this::isHeld);
    }

    public boolean isHeld() throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet waiting =
                        statement.executeQuery("select 1 from pg_locks where locktype = 'advisory' and not granted")) {
            return waiting.next();
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Lets the transaction go on. It commits only if its control plane is still there to ask. */
    public void open() {
        try {
            connection.close();
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    @Override
    public void close() {
        open();
    }
}
