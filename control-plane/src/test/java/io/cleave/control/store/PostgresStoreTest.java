package io.cleave.control.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.testing.Postgres;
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
    void retakesItsOwnLeaseAtOnce() {
        sql().update("update lease set renewed_at = current_timestamp + interval '1' hour");

        assertThat(store.takeOver("").orElseThrow().epoch()).isEqualTo(epoch + 1);
    }
}
