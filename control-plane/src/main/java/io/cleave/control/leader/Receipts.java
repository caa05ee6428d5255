package io.cleave.control.leader;

import io.cleave.control.state.Draft;
import io.cleave.control.store.Store;
import java.util.HashSet;
import java.util.Set;

/** Lets each request of a node into one commit only, whichever leader its tries reach and in whatever order. */
final class Receipts {
    /** Names a request, and a topology version from before its first try. */
    record Key(String id, long sentAfter) {}

    private final Store store;
    private final long version;
    private final Set<String> carriedOut = new HashSet<>();

    /** For the commit that follows this topology version. */
    Receipts(Store store, long version) {
        this.store = store;
        this.version = version;
    }

    /** Decides a request unless an earlier try of it succeeded, and returns what answers its caller. */
    Runnable decide(DecisionQueue.Request<?> request, Draft draft) {
        Key key = request.key();
        if (key == null) {
            return request.decide(draft, () -> {});
        }
        boolean isRepeat =
                carriedOut.contains(key.id) || (key.sentAfter < version && store.hasCarriedOut(key.id, key.sentAfter));
        return isRepeat ? request::acknowledge : request.decide(draft, () -> carriedOut.add(key.id));
    }

    Set<String> carriedOut() {
        return carriedOut;
    }
}
