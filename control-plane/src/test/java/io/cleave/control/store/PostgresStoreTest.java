package io.cleave.control.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.testing.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class PostgresStoreTest extends StoreContract {
    private final String url = Postgres.newDatabase();

    @Override
    String databaseUrl() {
        return url;
    }

    @Test
    void waitsForARivalsLeaseToRunOut() {
        sql().update("update lease set holder = 'rival', renewed_at = current_timestamp + interval '1' hour");
        assertThat(store.takeOver("")).isEmpty();

        sql().update("update lease set renewed_at = current_timestamp - interval '6' second");
        assertThat(store.takeOver("")).isPresent();
        assertThatThrownBy(() -> store.renew(epoch)).hasMessageContaining("taken the lease");
    }

    @Test
    void leavesAServerThatASwitchoverMadeReadOnly() throws SQLException {
        // The pool's sessions only read, as on a demoted server, while a new one would reach the primary.
        List<Connection> pooled = new ArrayList<>();
        for (int count = 0; count < 4; count++) {
            pooled.add(application.bean(DataSource.class).getConnection());
        }
        for (Connection connection : pooled) {
            try (connection;
                    Statement statement = connection.createStatement()) {
                statement.execute("set default_transaction_read_only = on");
            }
        }

        assertThatThrownBy(() -> store.takeOver("")).hasStackTraceContaining("read-only");
        assertThat(store.takeOver("")).isPresent();
    }

    @Test
    void retakesItsOwnLeaseAtOnce() {
        sql().update("update lease set renewed_at = current_timestamp + interval '1' hour");

        assertThat(store.takeOver("").orElseThrow().epoch()).isEqualTo(epoch + 1);
    }
}
