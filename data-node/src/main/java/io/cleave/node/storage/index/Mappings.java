package io.cleave.node.storage.index;

import io.cleave.engine.schema.format.CleaveCodec;
import io.cleave.engine.schema.mapping.DocumentParser;
import io.cleave.engine.schema.mapping.Indexing;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.ParsedDocument;
import io.cleave.engine.schema.mapping.WriterSetup;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Topologies;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** The compiled mapping of each collection, kept until the collection is deleted. */
@Component
public final class Mappings implements Indexing.Source {
    private final Topologies topologies;
    private final ControlPlane controlPlane;
    private final Map<String, Tracked> collections = new ConcurrentHashMap<>();

    public Mappings(Topologies topologies, ControlPlane controlPlane) {
        this.topologies = topologies;
        this.controlPlane = controlPlane;
        topologies.onChange(topology ->
                collections.keySet().retainAll(topology.collections().keySet()));
    }

    @Override
    public Indexing of(String collectionId) {
        return track(topologies.current().collection(collectionId));
    }

    /** The mapping of this version of the collection, or of a later one. */
    public Mapping of(DocumentCollection collection) {
        return track(collection).atLeast(collection.definition()).mapping;
    }

    private Tracked track(DocumentCollection collection) {
        Tracked known = collections.get(collection.id());
        return known != null ? known : collections.computeIfAbsent(collection.id(), _ -> new Tracked(collection));
    }

    private record Compiled(Definition definition, Mapping mapping) {}

    private final class Tracked implements Indexing {
        private final String id;
        private final Lock compiling = new ReentrantLock();
        private final Lock extending = new ReentrantLock();
        private volatile Compiled compiled;

        private final Analyzer analyzer = WriterSetup.analyzer(() -> compiled.mapping);

        Tracked(DocumentCollection collection) {
            id = collection.id();
            Definition definition = collection.definition();
            compiled = new Compiled(definition, Mapping.of(definition.settings(), definition.mapping()));
        }

        Compiled atLeast(Definition definition) {
            if (compiled.definition.version() < definition.version()) {
                compiling.lock();
                try {
                    if (compiled.definition.version() < definition.version()) {
                        compiled = new Compiled(definition, compiled.mapping.next(definition));
                    }
                } finally {
                    compiling.unlock();
                }
            }
            return compiled;
        }

        private Compiled current() {
            DocumentCollection collection = topologies.current().collections().get(id);
            return collection == null ? compiled : atLeast(collection.definition());
        }

        @Override
        public Analyzer analyzer() {
            return analyzer;
        }

        @Override
        public CleaveCodec codec() {
            return WriterSetup.codec(() -> current().mapping);
        }

        @Override
        public int fieldCount() {
            return compiled.mapping.properties().size();
        }

        @Override
        public ParsedDocument parse(BytesRef source) {
            DocumentParser.Parsed parsed = DocumentParser.parse(current().mapping, source, false);
            if (parsed.unmapped().isEmpty()) {
                return parsed.document();
            }
            // One at a time: the documents that wait mostly need the very fields that the first commits.
            extending.lock();
            try {
                return extendFor(source);
            } finally {
                extending.unlock();
            }
        }

        private ParsedDocument extendFor(BytesRef source) {
            for (Deadline deadline = Deadline.after(Rerouting.PATIENCE); ; ) {
                Compiled base = current();
                Mapping mapping = base.mapping;
                DocumentParser.Parsed parsed = DocumentParser.parse(mapping, source, false);
                if (parsed.unmapped().isEmpty()) {
                    return parsed.document();
                }
                // The whole document is tried first, so that one which is refused leaves no fields behind.
                while (!parsed.unmapped().isEmpty()) {
                    mapping = mapping.extendedBy(Map.of("properties", parsed.unmapped()));
                    parsed = DocumentParser.parse(mapping, source, false);
                }
                try {
                    // No waiting for a leader here, on one of the few threads that may index: the writer comes again.
                    controlPlane.edit(
                            List.of(new Edit.Redefine(id, base.definition.withMapping(mapping.json()))),
                            Deadline.now());
                    var _ = current();
                    return parsed.document();
                } catch (CleaveException failure) {
                    if (failure.code() != ErrorCode.CONCURRENT_EDIT || deadline.hasPassed()) {
                        throw failure;
                    }
                    awaitAfter(base.definition);
                }
            }
        }

        private void awaitAfter(Definition stale) {
            Topology topology = topologies.current();
            if (topology.collection(id).definition().version() == stale.version()) {
                topologies.await(topology.version() + 1, Duration.ofSeconds(1));
            }
        }

        @Override
        public ParsedDocument parseAccepted(BytesRef source) {
            return DocumentParser.parse(current().mapping, source, true).document();
        }
    }
}
