package io.cleave.node.shard.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepositoryTest {
    @TempDir
    private Path folder;

    private Repository repository() {
        return new Repository("local", Map.of(), new FolderBlobs(folder), false);
    }

    private void ageTheLocks() throws IOException {
        try (Stream<Path> locks = Files.list(folder.resolve("locks"))) {
            for (Path lock : locks.toList()) {
                Files.setLastModifiedTime(lock, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
            }
        }
    }

    @Test
    void aSnapshotWhoseNodeNeverReturnsIsListedAsFailedUntilItIsDeleted() throws IOException {
        Repository repository = repository();
        repository
                .beginSnapshot(new Snapshot(
                        "nightly",
                        UUID.randomUUID().toString(),
                        List.of("books"),
                        List.of(),
                        1,
                        true,
                        Map.of(),
                        1,
                        0,
                        null))
                .abandon();
        assertThat(repository.snapshots()).map(Snapshot::state).containsExactly("IN_PROGRESS");

        ageTheLocks();
        assertThat(repository.snapshots()).map(Snapshot::state).containsExactly("FAILED");
        repository.delete(List.of());
        assertThat(folder.resolve("locks")).isEmptyDirectory();
        assertThat(repository.snapshots()).map(Snapshot::state).containsExactly("FAILED");

        repository.delete(repository.snapshots());
        assertThat(repository.snapshots()).isEmpty();
    }

    @Test
    void aDamagedSummaryIsListedAndCanBeDeletedButFreesNoFilesUntilThen() {
        Repository repository = repository();
        repository.put("snapshots/torn.json", new byte[0]);

        assertThat(repository.snapshots())
                .map(Snapshot::name, Snapshot::state)
                .containsExactly(tuple("torn", "FAILED"));
        assertThatThrownBy(() -> repository.delete(List.of())).hasMessageContaining("snapshots/torn.json is damaged");
        repository.delete(repository.snapshots());
        assertThat(repository.snapshots()).isEmpty();
    }

    @Test
    void aDamagedLockLapsesLikeAnyOther() throws IOException {
        repository().put("locks/torn", "{\"format".getBytes(StandardCharsets.UTF_8));
        ageTheLocks();

        repository().delete(repository().snapshots());

        assertThat(folder.resolve("locks")).isEmptyDirectory();
    }

    @Test
    void aSummaryWithoutDataStreamsIsRead() {
        repository().put("snapshots/old.json", """
        {"format": 1, "value": {"name": "old", "id": "a", "collections": ["books"], "shards": 1, "globalState": true,
         "metadata": {}, "startMillis": 1, "endMillis": 2, "failure": null}}""".getBytes(StandardCharsets.UTF_8));

        assertThat(repository().snapshots())
                .containsExactly(new Snapshot("old", "a", List.of("books"), List.of(), 1, true, Map.of(), 1, 2, null));
    }
}
