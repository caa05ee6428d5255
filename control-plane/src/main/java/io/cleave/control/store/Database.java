package io.cleave.control.store;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.springframework.boot.jdbc.autoconfigure.DataSourceProperties;

/** The connections to the database. None is made before it is needed, so the process starts while the database is down. */
final class Database implements AutoCloseable {

    private final HikariDataSource pool = new HikariDataSource();
    private final Folder folder;
    private final boolean embedded;
    private boolean migrated;

    Database(DataSourceProperties properties, Folder folder) {
        this.folder = folder;
        String url = Objects.requireNonNullElse(properties.getUrl(), "");
        embedded = url.isEmpty();
        if (embedded) {
            pool.setJdbcUrl(EmbeddedFile.open(folder.path()));
            pool.setMaxLifetime(0);
        } else if (url.startsWith("jdbc:postgresql:")) {
            connectToPostgres(url, properties);
        } else {
            throw new IllegalArgumentException("spring.datasource.url must start with jdbc:postgresql:");
        }
        pool.setMaximumPoolSize(4);

        pool.setConnectionTimeout(Duration.ofSeconds(2).toMillis());
        pool.setValidationTimeout(Duration.ofSeconds(1).toMillis());
        pool.setInitializationFailTimeout(embedded ? 1 : -1);
    }

    private void connectToPostgres(String url, DataSourceProperties properties) {
        pool.setJdbcUrl(url);
        pool.setUsername(properties.getUsername());
        pool.setPassword(properties.getPassword());
        pool.addDataSourceProperty("socketTimeout", "20");
        // Of several hosts, take the one that can write, and do not remember for long which that was.
        pool.addDataSourceProperty("targetServerType", "primary");
        pool.addDataSourceProperty("hostRecheckSeconds", "1");
        pool.addDataSourceProperty("reWriteBatchedInserts", "true");
        // A leader that freezes inside a transaction would otherwise hold the lease's row against its successor.
        pool.setConnectionInitSql("set idle_in_transaction_session_timeout = '5s'");
    }

    DataSource dataSource() {
        return pool;
    }

    /** Whether this process alone can open the database. */
    boolean isEmbedded() {
        return embedded;
    }

    /**
     * Connects and migrates before the first use, and again after a failed one: the database may have been emptied or
     * restored, or a switchover may have left the pool's connections on a server that only reads.
     */
    synchronized <T> T whenMigrated(Supplier<T> use) {
        if (!migrated) {
            if (!embedded && pool.isRunning()) {
                pool.getHikariPoolMXBean().softEvictConnections();
            }
            Flyway.configure().dataSource(pool).load().migrate();
            folder.sync();
        }
        migrated = false;
        T result = use.get();
        migrated = true;
        return result;
    }

    void compact() {
        if (embedded) {
            EmbeddedFile.compact(pool);
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
