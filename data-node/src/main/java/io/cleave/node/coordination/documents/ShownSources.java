package io.cleave.node.coordination.documents;

import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The sources that the answer to one request shows for its updates. Each is charged before its update is applied. */
final class ShownSources {
    /** It is kept, and copied into an answer that grows. */
    private static final int COPIES = 3;

    private static final long MOST_BYTES = Heap.ONE_REQUEST / 2;

    private final MemoryAccount answer = MemoryAccount.current().step();

    /** What the update shows of this source, if anything, in an array of its own. */
    @Nullable
    BytesRef of(@Nullable Update update, @Nullable BytesRef source) {
        BytesRef shown = update == null || source == null ? null : update.show(source);
        if (shown == null) {
            return null;
        }
        if (answer.held() + (long) COPIES * shown.length > MOST_BYTES) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "an answer may show at most %d bytes of updated sources; send this update again in another request"
                            .formatted(MOST_BYTES / COPIES));
        }
        answer.charge((long) COPIES * shown.length);
        return BytesRef.deepCopyOf(shown);
    }
}
