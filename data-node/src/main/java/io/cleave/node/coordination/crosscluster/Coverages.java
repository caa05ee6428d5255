package io.cleave.node.coordination.crosscluster;

import io.cleave.engine.search.query.DocumentSource;
import io.cleave.engine.search.run.ClusterFindings;
import io.cleave.engine.search.run.PartTask;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.search.segment.Statistics;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.search.Coverage;
import io.cleave.node.coordination.search.OpaqueIds;
import io.cleave.node.coordination.search.Preference;
import io.cleave.node.coordination.search.SearchOptions;
import io.cleave.node.coordination.search.SearchRun;
import io.cleave.node.coordination.search.Searches;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Finds what an index expression or a point in time covers, in this cluster or in several. */
@Component
public final class Coverages {
    /** Starts the id of readers that several clusters hold. Base 64 has no dot. */
    private static final String SEVERAL = "clusters.";

    private static final Codec<List<ClusterScope>> SHARES = ClusterScope.CODEC.list();

    private record Opened(String id, int shards) {
        static final Codec<Opened> CODEC = new Codec<>(
                (out, opened) -> out.writeString(opened.id).writeNumber(opened.shards),
                in -> new Opened(in.readString(), in.readIntNumber()));
    }

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Searches searches;
    private final ClusterRequests clusterRequests;
    private final ClusterRequests.Kind<PartTask, Statistics> statistics;
    private final ClusterRequests.Kind<PartTask, ClusterFindings> search;
    private final ClusterRequests.Kind<Boolean, Opened> hold;
    private final ClusterRequests.Kind<Boolean, Long> release;

    Coverages(Topologies topologies, IndexResolver resolver, Searches searches, ClusterRequests clusterRequests) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.searches = searches;
        this.clusterRequests = clusterRequests;
        statistics = clusterRequests.serve("statistics", PartTask.CODEC, Statistics.CODEC, (clusterRequest, run) -> {
            Statistics found = own(clusterRequest).statistics(clusterRequest.request(), run);
            // They say of any term whether a shard has it, and they leave this cluster.
            Caller.current().requireUnfiltered("[dfs_query_then_fetch] across clusters");
            return found;
        });
        search = clusterRequests.serve(
                "search",
                PartTask.CODEC,
                ClusterFindings.CODEC,
                (clusterRequest, run) -> own(clusterRequest)
                        .search(clusterRequest.request(), run)
                        .asShare());
        hold = clusterRequests.serve("hold", Codec.BOOLEAN, Opened.CODEC, (clusterRequest, run) -> {
            Coverage.Held held = newest(clusterRequest).hold(run);
            return new Opened(held.id(), held.shards());
        });
        release = clusterRequests.serve(
                "release",
                Codec.BOOLEAN,
                Codec.NUMBER,
                (clusterRequest, _) -> own(clusterRequest) instanceof Coverage.Held held ? held.release() : 0L);
    }

    public Coverage.Live live(@Nullable String expression, IndexOptions options, Preference preference) {
        return expression != null && ClusterScope.crossesClusters(expression)
                ? new Newest(clusterRequests.reach(expression, options, preference))
                : searches.live(topology -> resolver.resolve(topology, expression, options), preference, 0);
    }

    /** The collections that an expression reaches here. One for other clusters stays as it is. */
    public List<String> names(String expression, IndexOptions options) {
        return ClusterScope.crossesClusters(expression)
                ? List.of(expression)
                : resolver.resolve(topologies.current(), expression, options).stream()
                        .map(target -> target.collection().name())
                        .toList();
    }

    public Coverage.Held held(String id) {
        if (!id.startsWith(SEVERAL)) {
            return searches.held(id);
        }
        List<ClusterScope> shares = OpaqueIds.decode(SHARES, id.substring(SEVERAL.length()));
        CleaveException missed = new CleaveException(
                ErrorCode.CONNECT_TRANSPORT, "it was unavailable when the point in time was opened");
        return new Kept(
                shares.stream().filter(share -> share.held() != null).toList(),
                0,
                shares.stream()
                        .filter(share -> share.held() == null)
                        .map(share -> new ClusterResult<ClusterFindings>(share, null, missed, 0))
                        .toList());
    }

    /** This cluster's share, with the access of whoever asks. */
    private Coverage own(ClusterRequest<?> clusterRequest) {
        String held = clusterRequest.share().held();
        return held == null ? newest(clusterRequest) : searches.held(held);
    }

    private Coverage.Live newest(ClusterRequest<?> clusterRequest) {
        return searches.live(
                topology -> resolver.resolve(topology, clusterRequest.share().expression(), clusterRequest.options()),
                clusterRequest.preference(),
                clusterRequest.share().position());
    }

    private abstract class Several implements Coverage {
        final ClusterRequests.Reach reach;

        /** The remotes that were unavailable when the readers were held. */
        final List<ClusterResult<ClusterFindings>> skipped;

        Several(ClusterRequests.Reach reach, List<ClusterResult<ClusterFindings>> skipped) {
            this.reach = reach;
            this.skipped = skipped;
        }

        @Override
        public DocumentSource documents() {
            return searches.documents();
        }

        @Override
        public Statistics statistics(PartTask task, SearchRun run) {
            Statistics sum = Statistics.empty();
            ClusterResult.answers(clusterRequests.run(statistics, reach, run, share -> task.shareOf(share.cluster())))
                    .forEach(sum::add);
            return sum;
        }

        @Override
        public SearchResult search(PartTask task, SearchRun run) {
            List<ClusterResult<ClusterFindings>> outcomes =
                    new ArrayList<>(clusterRequests.run(search, reach, run, share -> task.shareOf(share.cluster())));
            outcomes.addAll(skipped);
            SearchResult result = ClusterFindings.combine(task, ClusterResult.answers(outcomes))
                    .finishingWhile(run::hasTime);
            result.describeClusters(new ClusterReport(outcomes)::write);
            return result;
        }
    }

    private final class Newest extends Several implements Coverage.Live {
        Newest(ClusterRequests.Reach reach) {
            super(reach, List.of());
        }

        /** If one cluster fails it, what the others hold runs out by itself. */
        @Override
        public Held hold(SearchRun run) {
            List<ClusterScope> held = new ArrayList<>();
            List<ClusterResult<ClusterFindings>> skipped = new ArrayList<>();
            int shards = 0;
            for (ClusterResult<Opened> outcome : clusterRequests.run(hold, reach, run, _ -> true)) {
                Opened opened = outcome.answer();
                if (opened == null) {
                    skipped.add(new ClusterResult<>(outcome.share(), null, outcome.failure(), outcome.tookMillis()));
                } else {
                    held.add(outcome.share().heldAs(opened.id));
                    shards += opened.shards;
                }
            }
            return new Kept(held, shards, skipped);
        }
    }

    private final class Kept extends Several implements Coverage.Held {
        private final int shards;

        Kept(List<ClusterScope> shares, int shards, List<ClusterResult<ClusterFindings>> skipped) {
            super(new ClusterRequests.Reach(shares, IndexOptions.DEFAULT, Preference.ANY), skipped);
            this.shards = shards;
        }

        @Override
        public String id() {
            return SEVERAL
                    + OpaqueIds.encode(
                            SHARES,
                            Stream.concat(
                                            reach.shares().stream(),
                                            skipped.stream().map(ClusterResult::share))
                                    .toList());
        }

        @Override
        public int shards() {
            return shards;
        }

        @Override
        public long release() {
            return Futures.inParallel(reach.shares(), this::release).stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }

        private long release(ClusterScope share) {
            ClusterRequests.Reach one = new ClusterRequests.Reach(List.of(share), reach.options(), reach.preference());
            try {
                return ClusterResult.answers(clusterRequests.run(
                                release, one, SearchRun.start(null, SearchOptions.complete(), 0), _ -> true))
                        .getFirst();
            } catch (CleaveException _) {
                return 0;
            }
        }
    }
}
