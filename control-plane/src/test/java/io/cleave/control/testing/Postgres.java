package io.cleave.control.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * A real PostgreSQL, shared by the tests of one JVM: in a container where there is a Docker engine, and otherwise from
 * the installed server binaries.
 */
public final class Postgres {
    private static final AtomicInteger databases = new AtomicInteger();
    private static final String USER = "cleave";
    private static final String PASSWORD = UUID.randomUUID().toString();
    private static final String ADDRESS = start();

    private Postgres() {}

    /** The JDBC URL, with credentials, of a new and empty database. */
    public static String newDatabase() {
        String name = "test_" + databases.incrementAndGet();
        execute("create database " + name);
        return url(name);
    }

    /** Cuts a database off, as an outage does: its connections break, and new ones are refused. */
    public static void takeDown(String url) {
        execute("alter database %s allow_connections false".formatted(nameIn(url)));
        execute("select pg_terminate_backend(pid) from pg_stat_activity where datname = '%s'".formatted(nameIn(url)));
    }

    public static void bringBack(String url) {
        execute("alter database %s allow_connections true".formatted(nameIn(url)));
    }

    private static String nameIn(String url) {
        return url.substring(url.lastIndexOf('/') + 1, url.indexOf('?'));
    }

    private static String url(String database) {
        return "jdbc:postgresql://%s/%s?user=%s&password=%s".formatted(ADDRESS, database, USER, PASSWORD);
    }

    private static void execute(String sql) {
        try (Connection connection = DriverManager.getConnection(url("postgres"));
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException failure) {
            throw new IllegalStateException(sql, failure);
        }
    }

    private static String start() {
        if (!DockerClientFactory.instance().isDockerAvailable()) {
            return InstalledPostgres.start(USER, PASSWORD);
        }
        // Testcontainers removes it when this JVM ends.
        PostgreSQLContainer container =
                new PostgreSQLContainer("postgres:18-alpine").withUsername(USER).withPassword(PASSWORD);
        container.start();
        return container.getHost() + ":" + container.getMappedPort(PostgreSQLContainer.POSTGRESQL_PORT);
    }

    /** Copies a database as it is now, and returns the copy's URL. Connections to it break. */
    public static String dump(String url) {
        String name = "dump_" + databases.incrementAndGet();
        takeDown(url);
        execute("create database %s template %s".formatted(name, nameIn(url)));
        bringBack(url);
        return url(name);
    }

    /** Makes a database what another one is. Connections to it break. */
    public static void restore(String url, String dumpUrl) {
        execute("drop database %s with (force)".formatted(nameIn(url)));
        execute("create database %s template %s".formatted(nameIn(url), nameIn(dumpUrl)));
    }
}
