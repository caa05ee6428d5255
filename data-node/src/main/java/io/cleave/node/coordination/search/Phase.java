package io.cleave.node.coordination.search;

import io.cleave.engine.search.run.Part;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.node.cluster.transport.Action;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a search, which a node carries out on all its parts, and answers for as one.
 *
 * @param countsAsSearch in the measured load, as one step of each search does
 */
record Phase<Q, A>(Action<Ask<Q>, Reply<A>> action, boolean countsAsSearch) {
    Phase(String name, Codec<Q> request, Codec<A> answer) {
        this(
                new Action<>(
                        name,
                        new Codec<>(
                                (out, ask) -> request.write(
                                        out.writeLong(ask.run)
                                                .writeNumber(ask.nanosLeft)
                                                .writeNumber(ask.batchSize)
                                                .writeNumber(ask.holdMillis)
                                                .writeList(ask.parts, Part.CODEC::write),
                                        ask.request),
                                in -> new Ask<>(
                                        in.readLong(),
                                        in.readNumber(),
                                        in.readIntNumber(),
                                        in.readNumber(),
                                        in.readList(Part.CODEC::read),
                                        request.read(in))),
                        new Codec<>(
                                (out, reply) -> out.writeOptional(reply.answer, answer::write)
                                        .writeList(reply.refused, (_, rank) -> out.writeNumber(rank))
                                        .writeList(reply.versions, CoreVersion.CODEC::write)
                                        .writeNumber(reply.micros),
                                in -> new Reply<>(
                                        in.readOptional(answer::read),
                                        in.readList(WireReader::readIntNumber),
                                        in.readList(CoreVersion.CODEC::read),
                                        in.readNumber()))),
                false);
    }

    Phase<Q, A> counted() {
        return new Phase<>(action, true);
    }

    /**
     * A request within a run.
     *
     * @param holdMillis for how long from now any readers that it holds must stay open
     */
    record Ask<Q>(long run, long nanosLeft, int batchSize, long holdMillis, List<Part> parts, Q request) {
        static <Q> Ask<Q> of(SearchRun run, long holdMillis, List<Part> parts, Q request) {
            return new Ask<>(
                    run.id(), run.deadline().remaining().toNanos(), run.batchSize(), holdMillis, parts, request);
        }
    }

    /**
     * An answer; or else none, and the ranks of the shards that the node cannot search now.
     *
     * @param versions of the newest readers that it has used, in the order of their slots
     * @param micros of processor time
     */
    record Reply<A>(@Nullable A answer, List<Integer> refused, List<CoreVersion> versions, long micros) {}
}
