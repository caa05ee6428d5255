package io.cleave.node.coordination.remote;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** Answers the calls of other clusters. Each is a request of the user whose credentials it carries. */
@Component
public final class Gateway {
    private final Map<String, Function<WireReader, Supplier<BytesRef>>> actions = new ConcurrentHashMap<>();

    public <Q, A> void serve(RemoteAction<Q, A> action, Function<Q, A> handler) {
        actions.put(action.name(), in -> {
            Q request = action.request().read(in);
            return () -> {
                WireWriter out = new WireWriter();
                action.answer().write(out, handler.apply(request));
                return out.toBytes();
            };
        });
    }

    /** Reads a call's message, in base 64, and returns the work that answers it. */
    public Supplier<BytesRef> read(String name, int protocol, String message) {
        Function<WireReader, Supplier<BytesRef>> action = actions.get(name);
        if (action == null) {
            throw Errors.illegalArgument("protocol version %d has no call [%s]".formatted(protocol, name));
        }
        try {
            return action.apply(new WireReader(new BytesRef(Base64.getDecoder().decode(message))));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException _) {
            throw Errors.illegalArgument("the message is not a [%s] of protocol version %d".formatted(name, protocol));
        }
    }
}
