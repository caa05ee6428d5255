package io.cleave.control.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.control.CoreReport.Proposal;
import io.cleave.model.definition.Definition;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReconcileTest {
    private static final Reshard.Limits LIMITS = new Reshard.Limits(Duration.ofMinutes(1), 1000);

    private final Said said = new Said();
    private final DocumentCollection serving = DocumentCollection.create(
                    "id", "books", new Definition(1, 1, Map.of(), Map.of(), Map.of()), layout(1))
            .withEachShard(shard -> shard.withInSync(shard.copies()).withState(Shard.State.ACTIVE));
    private final DocumentCollection building = serving.withTargets(layout(2));
    private final DocumentCollection built = building.withEachShard(shard -> shard.withInSync(shard.copies()));

    @Test
    void aProposalCountsOnceAndOnlyFromThePrimaryOfTheTerm() {
        long revision = serving.shard(0).revision();
        said.say("b", 0, 1, Phase.SERVING, new Proposal(revision, Set.of("b")), 0);
        said.say("a", 0, 0, Phase.SERVING, new Proposal(revision, Set.of("a")), 0);
        assertThat(ShardUpkeep.next(serving, said)).isEqualTo(serving);

        said.say("a", 0, 1, Phase.SERVING, new Proposal(revision, Set.of("a")), 0);
        DocumentCollection shrunk = ShardUpkeep.next(serving, said);
        DocumentCollection readmitted = shrunk.withEachShard(shard -> shard.withInSync(shard.copies()));

        assertThat(shrunk.shard(0).inSync()).containsExactly("a");
        assertThat(ShardUpkeep.next(readmitted, said)).isEqualTo(readmitted);
    }

    @Test
    void aPrimaryThatMayBeCutOffCannotDropItsSuccessors() {
        said.say("a", 0, 1, Phase.SERVING, new Proposal(serving.shard(0).revision(), Set.of("a")), 0);
        said.suspects.add("a");
        assertThat(ShardUpkeep.next(serving, said)).isEqualTo(serving);

        said.suspects.clear();
        assertThat(ShardUpkeep.next(serving, said).shard(0).inSync()).containsExactly("a");
    }

    @Test
    void onlyAnInSyncCopyThatHasItsDataSucceedsADeadPrimary() {
        said.silences.put("a", Duration.ofSeconds(10));
        said.say("b", 0, 1, Phase.STARTING, null, 0);
        assertThat(ShardUpkeep.next(serving, said)).isEqualTo(serving);

        said.say("b", 0, 1, Phase.REPLICATING, null, 0);
        DocumentCollection stale = serving.withEachShard(shard -> shard.withInSync(Set.of("a")));
        Shard promoted = ShardUpkeep.next(serving, said).shard(0);

        assertThat(ShardUpkeep.next(stale, said)).isEqualTo(stale);
        assertThat(promoted.primary()).isEqualTo("b");
        assertThat(promoted.term()).isEqualTo(2);
        assertThat(promoted.inSync()).containsExactly("b");
    }

    @Test
    void aLeavingPrimaryHandsOverUnlessItsReplicaLeavesToo() {
        said.say("a", 0, 1, Phase.SERVING, null, 0);
        said.say("b", 0, 1, Phase.REPLICATING, null, 0);
        said.leaving.addAll(Set.of("a", "b"));
        assertThat(ShardUpkeep.next(serving, said)).isEqualTo(serving);
        assertThat(ShardUpkeep.awaitsHandOver("a", serving, said)).isFalse();

        said.leaving.remove("b");
        assertThat(ShardUpkeep.awaitsHandOver("a", serving, said)).isTrue();
        assertThat(ShardUpkeep.next(serving, said).shard(0).primary()).isEqualTo("b");
    }

    @Test
    void theLastCopysFailureStandsUntilItServesAgain() {
        said.say("a", 0, 1, Phase.FAILED, null, 0);
        DocumentCollection failed = ShardUpkeep.next(serving, said);
        assertThat(failed.shard(0).fault()).isEqualTo("disk full");

        said.say("a", 0, 1, Phase.STARTING, null, 0);
        assertThat(ShardUpkeep.next(failed, said)).isEqualTo(failed);

        said.say("a", 0, 1, Phase.SERVING, null, 0);
        assertThat(ShardUpkeep.next(failed, said)).isEqualTo(serving);
    }

    @Test
    void aShardThatNeverServedStartsAgainOnAnyLiveCopy() {
        DocumentCollection creating = DocumentCollection.create("id", "books", serving.definition(), layout(1));
        said.silences.put("a", Duration.ofSeconds(10));

        assertThat(ShardUpkeep.next(creating, said).shard(0).inSync()).containsExactly("b");
    }

    @Test
    void aReshardCutsOverOnlyWithEveryTargetCaughtUpAndReplicated() {
        said.say("a", 0, 1, Phase.SERVING, null, 0);
        said.say("a", 1, 2, Phase.CAUGHT_UP, null, 0);
        said.say("a", 2, 2, Phase.FOLLOWING, null, 0);
        assertThat(advance(ReshardStep.BUILD, built)).isEqualTo(new Reshard.Advance.At(ReshardStep.BUILD, built));

        said.say("a", 2, 2, Phase.CAUGHT_UP, null, 0);

        assertThat(advance(ReshardStep.BUILD, building)).isEqualTo(new Reshard.Advance.At(ReshardStep.BUILD, building));
        assertThat(advance(ReshardStep.BUILD, built))
                .isEqualTo(new Reshard.Advance.At(ReshardStep.CUT_OVER, built.cutOver()));
    }

    @Test
    void sourcesStayUntilEveryTargetServesHoweverLongANodeIsAway() {
        DocumentCollection cutOver = built.cutOver();
        said.silences.put("b", Duration.ofDays(1));
        said.say("a", 1, 2, Phase.SERVING, null, 0);
        said.say("a", 2, 2, Phase.CAUGHT_UP, null, 0);
        assertThat(advance(ReshardStep.CUT_OVER, cutOver))
                .isEqualTo(new Reshard.Advance.At(ReshardStep.CUT_OVER, cutOver));

        said.say("a", 2, 2, Phase.SERVING, null, 0);

        assertThat(advance(ReshardStep.CUT_OVER, cutOver))
                .isEqualTo(new Reshard.Advance.At(ReshardStep.DONE, cutOver.withoutRetired()));
    }

    @Test
    void anObstacleBeforeTheCutOverDropsTheTargetsAndSaysWhy() {
        said.silences.put("b", Duration.ofMinutes(2));
        assertFails("shard 1 could not be built: its core on b has been away");

        said.silences.clear();
        said.say("b", 2, 2, Phase.FAILED, null, 0);
        assertFails("shard 2 could not be built: its core on b failed: disk full");

        said.say("a", 0, 1, Phase.SERVING, null, 1001);
        assertFails("has 1001 bytes; the limit is 1000");
    }

    @Test
    void aCopyThatKeepsFailingHoldsNoReshardForEver() {
        said.say("a", 0, 1, Phase.FAILED, null, 0);
        DocumentCollection alone = building.withEachShard(shard -> shard.withInSync(Set.of("a")));
        assertThat(advance(ReshardStep.BUILD, alone)).isInstanceOf(Reshard.Advance.Failed.class);

        said.say("b", 1, 2, Phase.FAILED, null, 0);
        said.say("b", 2, 2, Phase.FAILED, null, 0);
        DocumentCollection served = alone.cutOver().withoutRetired();
        assertThat(advance(ReshardStep.REPLICATE, served)).isEqualTo(new Reshard.Advance.At(ReshardStep.DONE, served));
    }

    private void assertFails(String reason) {
        assertThat(advance(ReshardStep.BUILD, building))
                .isInstanceOfSatisfying(Reshard.Advance.Failed.class, failed -> {
                    assertThat(failed.reason()).contains(reason);
                    assertThat(failed.collection().shards()).containsExactlyElementsOf(serving.owners());
                });
    }

    private Reshard.Advance advance(ReshardStep step, DocumentCollection collection) {
        return Reshard.advance(step, collection, said, LIMITS);
    }

    private static List<Placement> layout(int shards) {
        return HashRange.ALL.split(shards).stream()
                .map(range -> new Placement(range, List.of("a", "b")))
                .toList();
    }

    private static final class Said implements Reports {
        final Map<String, CoreReport> reports = new HashMap<>();
        final Map<String, Duration> silences = new HashMap<>();
        final Set<String> leaving = new HashSet<>();
        final Set<String> suspects = new HashSet<>();

        void say(String node, int shard, long term, Phase phase, Proposal proposal, long logBytes) {
            CoreId core = new CoreId("id", shard);
            var size = new CoreReport.Size(0, 0, 0, logBytes, false);
            reports.put(
                    node + core,
                    new CoreReport(core, phase, term, size, proposal, phase == Phase.FAILED ? "disk full" : null));
        }

        @Override
        public CoreReport of(String node, CoreId core) {
            return reports.get(node + core);
        }

        @Override
        public boolean isLive(String node) {
            return !silences.containsKey(node);
        }

        @Override
        public boolean isLeaving(String node) {
            return leaving.contains(node);
        }

        @Override
        public boolean mayBeCutOff(String node) {
            return suspects.contains(node);
        }

        @Override
        public Duration silence(String node) {
            return silences.getOrDefault(node, Duration.ZERO);
        }
    }
}
