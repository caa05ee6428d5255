package io.cleave.node.coordination.status;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.segment.Views;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.ControlLink;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.shard.serving.Readers;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.lucene.index.DirectoryReader;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Asks the nodes for the details of the cores of some collections. */
@Component
public final class CoreSurvey {
    private static final Action<Question, Answer> ACTION =
            new Action<>("status/cores", JsonCodec.of(Question.class), JsonCodec.of(Answer.class));
    private static final int COPY_BYTES = 1500;
    private final NodeSurvey survey;
    private final Readers readers;
    private final Map<CoreId, Recovery> recoveries = new ConcurrentHashMap<>();

    /** What is done with each core's segments. All but the first count as a search of it, and so end its rest. */
    public enum Segments {
        LEAVE,
        LIST,
        CLEAR_CACHES
    }

    record Question(Set<String> collectionIds, Segments segments) {}

    record Answer(List<Details> cores) {}

    /** The segments are null unless they were listed, which a copy that may not be searched refuses. */
    public record Details(
            CoreId core,
            CoreReport.Size size,
            Work work,
            @Nullable Recovery recovery,
            @Nullable List<Segment> segments) {}

    /** One copy of a shard that owns its range, whose number is its place in hash order. */
    public record Copy(DocumentCollection collection, int number, Node node, boolean primary, Details details) {}

    CoreSurvey(
            Topologies topologies,
            Transport transport,
            ControlLink link,
            NodeSurvey survey,
            Readers readers,
            WorkCounters counters) {
        this.survey = survey;
        this.readers = readers;
        link.onReport(report -> recoveries.compute(
                report.core(),
                (_, last) -> Recovery.after(
                        last, report, topologies.current(), topologies.localNode(), System.currentTimeMillis())));
        topologies.onChange(topology -> recoveries.keySet().removeIf(core -> topology.shard(core) == null));
        transport.serve(ACTION, (question, _) -> {
            List<Details> cores = new ArrayList<>();
            for (CoreReport report : link.reports()) {
                CoreId core = report.core();
                if (question.collectionIds.contains(core.collectionId())) {
                    cores.add(new Details(
                            core,
                            report.size(),
                            counters.of(core),
                            recoveries.get(core),
                            segments(core, question.segments)));
                }
            }
            return new Answer(cores);
        });
    }

    private @Nullable List<Segment> segments(CoreId core, Segments wanted) throws IOException {
        if (wanted == Segments.LEAVE) {
            return null;
        }
        try {
            DirectoryReader reader = readers.acquire(core);
            try {
                if (wanted == Segments.CLEAR_CACHES) {
                    Views.forgetDecodedValues(reader);
                    return null;
                }
                return Segment.in(reader);
            } finally {
                reader.decRef();
            }
        } catch (CleaveException failure) {
            if (failure.code().callsForRerouting()) {
                return null;
            }
            throw failure;
        } catch (NoSuchFileException _) {
            // A reshard has just replaced the core.
            return null;
        }
    }

    /** In the order of the collections and their shards, each primary first. Copies on a silent node are left out. */
    public List<Copy> copies(Topology topology, List<DocumentCollection> collections, Segments segments) {
        MemoryAccount.current()
                .charge(COPY_BYTES
                        * collections.stream()
                                .flatMap(DocumentCollection::shards)
                                .mapToLong(shard -> shard.copies().size())
                                .sum());
        Question question =
                new Question(collections.stream().map(DocumentCollection::id).collect(Collectors.toSet()), segments);
        Map<CoreId, Map<String, Details>> byCore = new HashMap<>();
        survey.ask(topology.nodes().keySet(), ACTION, question, Duration.ZERO)
                .forEach((node, answer) ->
                        answer.cores.forEach(details -> byCore.computeIfAbsent(details.core, _ -> new TreeMap<>())
                                .put(node, details)));
        List<Copy> copies = new ArrayList<>();
        for (DocumentCollection collection : collections) {
            for (int number = 0; number < collection.owners().size(); number++) {
                Shard shard = collection.owners().get(number);
                int first = copies.size();
                for (var held :
                        byCore.getOrDefault(collection.coreOf(shard), Map.of()).entrySet()) {
                    boolean primary = held.getKey().equals(shard.primary());
                    copies.add(
                            primary ? first : copies.size(),
                            new Copy(
                                    collection,
                                    number,
                                    requireNonNull(topology.nodes().get(held.getKey())),
                                    primary,
                                    held.getValue()));
                }
            }
        }
        return copies;
    }
}
