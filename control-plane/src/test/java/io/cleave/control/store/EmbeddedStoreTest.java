package io.cleave.control.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.topology.DocumentCollection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class EmbeddedStoreTest extends StoreContract {
    @Override
    String databaseUrl() {
        return "";
    }

    /** A copy of the open file is what a process that was killed at this moment would leave. */
    @Test
    void theFileHoldsEachCommitAsSoonAsItReturns(@TempDir Path copy) throws IOException {
        for (int round = 0; round < 50; round++) {
            DocumentCollection next = collection("crash", 1 + round * 7 % 20);
            commit(draft -> draft.put(next));
            Files.copy(
                    folder.resolve("topology.mv.db"),
                    copy.resolve("topology.mv.db"),
                    StandardCopyOption.REPLACE_EXISTING);

            JdbcTemplate restarted = new JdbcTemplate(new DriverManagerDataSource(EmbeddedFile.open(copy)));
            assertThat(restarted.queryForObject("select max(version) from journal", Long.class))
                    .isEqualTo(state.topology().version());
        }
    }

    @Test
    void theFileStaysSmall() throws IOException {
        for (int round = 0; round < 300; round++) {
            DocumentCollection next = collection("churn", 8 + round % 9);
            commit(draft -> draft.put(next));
        }

        assertThat(Files.size(folder.resolve("topology.mv.db"))).isLessThan(2 << 20);
    }
}
