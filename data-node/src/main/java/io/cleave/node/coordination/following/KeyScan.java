package io.cleave.node.coordination.following;

import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.TopologyCodecs;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.shard.core.Cores;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** Lists a collection's keys in the order of their bytes. It holds nothing between pages, so it outlives any change of layout. */
@Component
final class KeyScan {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int LEAST_PER_SHARD = 16;
    private static final Codec<BytesRef> BYTES = new Codec<>(WireWriter::writeBytes, WireReader::readBytes);
    private static final Action<Ask, Page> SCAN = new Action<>(
            "following/keys",
            new Codec<>(
                    (out, ask) ->
                            TopologyCodecs.CORE.write(out.writeBytes(ask.after).writeNumber(ask.count), ask.core),
                    in -> new Ask(in.readBytes(), in.readIntNumber(), TopologyCodecs.CORE.read(in))),
            Page.CODEC);

    private record Ask(BytesRef after, int count, CoreId core) {}

    /** Every key up to the last of these, or all that are left. Some may be those of deleted documents. */
    record Page(List<BytesRef> keys, boolean isLast) {
        static final Codec<Page> CODEC = new Codec<>(
                (out, page) -> out.writeList(page.keys, BYTES::write).writeBoolean(page.isLast),
                in -> new Page(in.readList(BYTES::read), in.readBoolean()));

        /** At most this many keys, as far as every page is complete. */
        static Page union(List<Page> pages, int count) {
            NavigableSet<BytesRef> all = new TreeSet<>();
            pages.forEach(page -> all.addAll(page.keys));
            pages.stream()
                    .filter(page -> !page.isLast)
                    .forEach(page -> all.tailSet(page.keys.getLast(), false).clear());
            return new Page(
                    all.stream().limit(count).toList(),
                    all.size() <= count && pages.stream().allMatch(Page::isLast));
        }
    }

    private final Topologies topologies;
    private final Transport transport;
    private final Documents documents;

    KeyScan(Topologies topologies, Transport transport, Documents documents, Cores cores) {
        this.topologies = topologies;
        this.transport = transport;
        this.documents = documents;
        transport.serve(SCAN, (ask, _) -> scan(cores.primary(ask.core).acquireReader(), ask));
    }

    /** A scan starts after no bytes, and then shows every document that was acknowledged before that call. */
    Page after(String collectionId, BytesRef after, int count) {
        Deadline deadline = Deadline.after(TIMEOUT);
        if (after.length == 0) {
            documents.refresh(collectionId, deadline);
        }
        return Rerouting.attempt(topologies, deadline, topology -> {
            DocumentCollection collection = topology.collection(collectionId);
            int each = Math.max(LEAST_PER_SHARD, count / collection.owners().size());
            return Page.union(
                    Futures.inParallel(
                            collection.owners(),
                            shard -> transport.call(
                                    shard.primary(), SCAN, new Ask(after, each, collection.coreOf(shard)), TIMEOUT)),
                    count);
        });
    }

    private static Page scan(DirectoryReader reader, Ask ask) {
        try (Closeable _ = reader::decRef) {
            Terms terms = MultiTerms.getTerms(reader, MetaFields.KEY);
            TermsEnum keys = terms == null ? TermsEnum.EMPTY : terms.iterator();
            BytesRef key = switch (keys.seekCeil(ask.after)) {
                case END -> null;
                case FOUND -> keys.next();
                case NOT_FOUND -> keys.term();
            };
            List<BytesRef> found = new ArrayList<>();
            for (; key != null && found.size() < ask.count; key = keys.next()) {
                found.add(BytesRef.deepCopyOf(key));
            }
            return new Page(found, key == null);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
