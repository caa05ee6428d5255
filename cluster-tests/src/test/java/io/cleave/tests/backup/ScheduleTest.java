package io.cleave.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScheduleTest {
    private final Api node = LocalCluster.shared().node(1);

    @Test
    void aPolicyKeepsItsNewestSnapshotsAndLeavesOthersAlone() {
        Backups backups = new Backups(LocalCluster.shared(), "scheduled");
        node.create("scheduled", 1, 0, Map.of());
        backups.take("by-hand", "scheduled").ok();
        assertThat(backups.schedule("1s", "scheduled").refused(400, "illegal_argument_exception"))
                .contains("too frequent");
        backups.allowSchedulesEvery("1s");
        backups.schedule("1s", "scheduled").ok();
        backups.allowSchedulesEvery(null);

        await().atMost(Layouts.PATIENCE)
                .until(() -> backups.policy().at("/stats/snapshots_deleted").asInt() > 0);
        backups.schedule("0 0 0 29 2 ?", "scheduled").ok();
        await().atMost(Layouts.PATIENCE).until(() -> backups.states("auto-*").equals(List.of("SUCCESS", "SUCCESS")));
        assertThat(backups.states("by-hand")).containsExactly("SUCCESS");
        assertThat(node.meter("cleave_snapshots_policy_missed_runs{policy=\"scheduled\"}"))
                .isZero();

        node.delete("/_slm/policy/scheduled").ok();
        node.delete("/scheduled").ok();
    }

    @Test
    void aRunThatIsRefusedShowsWhy() {
        Backups backups = new Backups(LocalCluster.shared(), "unscheduled");
        backups.allowSchedulesEvery("1s");
        backups.schedule("1s", "not-there").ok();
        backups.allowSchedulesEvery(null);

        await().atMost(Layouts.PATIENCE).until(() -> backups.policy().has("last_failure"));
        assertThat(backups.policy().at("/last_failure/details").asString()).contains("not-there");
        assertThat(node.meter("cleave_snapshots_policy_missed_runs{policy=\"unscheduled\"}"))
                .isPositive();
        node.delete("/_slm/policy/unscheduled").ok();
    }
}
