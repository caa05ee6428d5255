package io.cleave.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.control.testing.Postgres;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.Edit;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node that gets no answer sends its edits again, perhaps to another leader and after other changes. */
class RepeatedEditsTest {
    @TempDir
    Path folder;

    private static ControlProtocol.Edits request(ControlPlane leader, Edit... edits) {
        return new ControlProtocol.Edits(
                UUID.randomUUID().toString(), ControlProtocol.Watch.of(leader.topology()), List.of(edits));
    }

    private static int send(ControlPlane leader, ControlProtocol.Edits request) {
        return leader.asNode(ControlProtocol.EDIT_PATH, request).status();
    }

    private static Edit put(String value) {
        return new Edit.PutEntry("key", Map.of("value", value));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRepeatIsAcknowledgedAndChangesNothing(boolean embedded) {
        String database = embedded ? "" : Postgres.newDatabase();
        ControlProtocol.Edits plain;
        ControlProtocol.Edits guarded;
        ControlProtocol.Edits refused;
        try (ControlPlane first = new ControlPlane(folder, database).awaitReady()) {
            plain = request(first, put("plain"));
            guarded = request(first, put("guarded"), new Edit.Precondition("", "1", Set.of()));
            refused = request(first, put("refused"), new Edit.Precondition("", "2", Set.of()));
            assertThat(send(first, plain)).isEqualTo(200);
            assertThat(send(first, guarded)).isEqualTo(200);
            assertThat(send(first, request(first, put("last"), new Edit.Precondition("1", "3", Set.of()))))
                    .isEqualTo(200);
            assertThat(send(first, refused)).isEqualTo(409);
            assertThat(send(first, plain)).isEqualTo(200);
        }
        try (ControlPlane second = new ControlPlane(folder, database).awaitReady()) {
            assertThat(send(second, plain)).isEqualTo(200);
            assertThat(send(second, guarded)).isEqualTo(200);
            assertThat(send(second, refused)).isEqualTo(409);
            assertThat(second.topology().entries().get("key")).containsEntry("value", "last");
        }
    }
}
