package io.cleave.node.crosscluster;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.access.Caller;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.names.IndexOptions;
import io.cleave.node.names.IndexResolver;
import io.cleave.node.search.ClusterFindings;
import io.cleave.node.search.Coverage;
import io.cleave.node.search.OpaqueIds;
import io.cleave.node.search.Preference;
import io.cleave.node.search.Run;
import io.cleave.node.search.SearchOptions;
import io.cleave.node.search.SearchResult;
import io.cleave.node.search.Searches;
import io.cleave.node.search.Task;
import io.cleave.node.segment.Statistics;
import io.cleave.node.wire.Codec;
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

    private static final Codec<List<Share>> SHARES = Share.CODEC.list();

    private record Opened(String id, int shards) {
        static final Codec<Opened> CODEC = new Codec<>(
                (out, opened) -> out.writeString(opened.id).writeNumber(opened.shards),
                in -> new Opened(in.readString(), in.readIntNumber()));
    }

    private final IndexResolver resolver;
    private final Searches searches;
    private final Errands errands;
    private final Errands.Kind<Task, Statistics> statistics;
    private final Errands.Kind<Task, ClusterFindings> search;
    private final Errands.Kind<Boolean, Opened> hold;
    private final Errands.Kind<Boolean, Long> release;

    Coverages(IndexResolver resolver, Searches searches, Errands errands) {
        this.resolver = resolver;
        this.searches = searches;
        this.errands = errands;
        statistics = errands.serve("statistics", Task.CODEC, Statistics.CODEC, (errand, run) -> {
            Statistics found = own(errand).statistics(errand.request(), run);
            // They say of any term whether a shard has it, and they leave this cluster.
            Caller.current().requireUnfiltered("[dfs_query_then_fetch] across clusters");
            return found;
        });
        search = errands.serve(
                "search",
                Task.CODEC,
                ClusterFindings.CODEC,
                (errand, run) -> own(errand).search(errand.request(), run).asShare());
        hold = errands.serve("hold", Codec.BOOLEAN, Opened.CODEC, (errand, run) -> {
            Coverage.Held held = newest(errand).hold(run);
            return new Opened(held.id(), held.shards());
        });
        release = errands.serve(
                "release",
                Codec.BOOLEAN,
                Codec.NUMBER,
                (errand, _) -> own(errand) instanceof Coverage.Held held ? held.release() : 0L);
    }

    public Coverage.Live live(@Nullable String expression, IndexOptions options, Preference preference) {
        return expression != null && Share.crossesClusters(expression)
                ? new Newest(errands.reach(expression, options, preference))
                : searches.live(topology -> resolver.resolve(topology, expression, options), preference, 0);
    }

    public Coverage.Held held(String id) {
        if (!id.startsWith(SEVERAL)) {
            return searches.held(id);
        }
        List<Share> shares = OpaqueIds.decode(SHARES, id.substring(SEVERAL.length()));
        CleaveException missed = new CleaveException(
                ErrorCode.CONNECT_TRANSPORT, "it was unavailable when the point in time was opened");
        return new Kept(
                shares.stream().filter(share -> share.held() != null).toList(),
                0,
                shares.stream()
                        .filter(share -> share.held() == null)
                        .map(share -> new Outcome<ClusterFindings>(share, null, missed, 0))
                        .toList());
    }

    /** This cluster's share, with the access of whoever asks. */
    private Coverage own(Errand<?> errand) {
        String held = errand.share().held();
        return held == null ? newest(errand) : searches.held(held);
    }

    private Coverage.Live newest(Errand<?> errand) {
        return searches.live(
                topology -> resolver.resolve(topology, errand.share().expression(), errand.options()),
                errand.preference(),
                errand.share().position());
    }

    private abstract class Several implements Coverage {
        final Errands.Reach reach;

        /** The remotes that were unavailable when the readers were held. */
        final List<Outcome<ClusterFindings>> skipped;

        Several(Errands.Reach reach, List<Outcome<ClusterFindings>> skipped) {
            this.reach = reach;
            this.skipped = skipped;
        }

        @Override
        public Statistics statistics(Task task, Run run) {
            Statistics sum = Statistics.empty();
            Outcome.answers(errands.run(statistics, reach, run, share -> task.shareOf(share.cluster())))
                    .forEach(sum::add);
            return sum;
        }

        @Override
        public SearchResult search(Task task, Run run) {
            List<Outcome<ClusterFindings>> outcomes =
                    new ArrayList<>(errands.run(search, reach, run, share -> task.shareOf(share.cluster())));
            outcomes.addAll(skipped);
            SearchResult result = ClusterFindings.combine(task, Outcome.answers(outcomes));
            result.describeClusters(new ClusterReport(outcomes)::write);
            return result;
        }
    }

    private final class Newest extends Several implements Coverage.Live {
        Newest(Errands.Reach reach) {
            super(reach, List.of());
        }

        /** If one cluster fails it, what the others hold runs out by itself. */
        @Override
        public Held hold(Run run) {
            List<Share> held = new ArrayList<>();
            List<Outcome<ClusterFindings>> skipped = new ArrayList<>();
            int shards = 0;
            for (Outcome<Opened> outcome : errands.run(hold, reach, run, _ -> true)) {
                Opened opened = outcome.answer();
                if (opened == null) {
                    skipped.add(new Outcome<>(outcome.share(), null, outcome.failure(), outcome.tookMillis()));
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

        Kept(List<Share> shares, int shards, List<Outcome<ClusterFindings>> skipped) {
            super(new Errands.Reach(shares, IndexOptions.DEFAULT, Preference.ANY), skipped);
            this.shards = shards;
        }

        @Override
        public String id() {
            return SEVERAL
                    + OpaqueIds.encode(
                            SHARES,
                            Stream.concat(
                                            reach.shares().stream(),
                                            skipped.stream().map(Outcome::share))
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

        private long release(Share share) {
            Errands.Reach one = new Errands.Reach(List.of(share), reach.options(), reach.preference());
            try {
                return Outcome.answers(
                                errands.run(release, one, Run.start(null, SearchOptions.complete(), 0), _ -> true))
                        .getFirst();
            } catch (CleaveException _) {
                return 0;
            }
        }
    }
}
