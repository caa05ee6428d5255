package io.cleave.node.search;

import io.cleave.node.transport.Action;
import io.cleave.node.wire.Codec;
import io.cleave.node.wire.WireReader;
import java.util.List;

/** One step of a search, which a node carries out on each of its parts. */
record Phase<Q, A>(Action<Ask<Q>, Reply<A>> action) {
    Phase(String name, Codec<Q> request, Codec<A> answer) {
        this(new Action<>(
                name,
                new Codec<>(
                        (out, ask) -> request.write(
                                out.writeList(ask.parts, Part.CODEC::write).writeNumber(ask.holdMillis), ask.request),
                        in -> new Ask<>(in.readList(Part.CODEC::read), in.readNumber(), request.read(in))),
                new Codec<>(
                        (out, reply) -> out.writeList(reply.answers, answer::write)
                                .writeList(reply.refused, (_, rank) -> out.writeNumber(rank)),
                        in -> new Reply<>(in.readList(answer::read), in.readList(WireReader::readIntNumber)))));
    }

    /** A request, and for how long from now any readers that it holds must stay open. */
    record Ask<Q>(List<Part> parts, long holdMillis, Q request) {}

    /** An answer for each part; or else none, and the ranks of the shards that the node cannot search now. */
    record Reply<A>(List<A> answers, List<Integer> refused) {}
}
