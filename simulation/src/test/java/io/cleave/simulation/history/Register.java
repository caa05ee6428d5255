package io.cleave.simulation.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** All that one document has been. One client writes it, and any may read it. */
final class Register {
    /** Half of the documents belong to this tenant, which reshards cut and isolate. */
    static final String TENANT = "acme";

    final String id;
    private final String routing;
    /** Its sources in order, with null while there is none. The last may still be on its way. */
    private final List<String> states = new ArrayList<>(Collections.singleton(null));

    private int acknowledged;
    private int refreshed;

    Register(String id, String routing) {
        this.id = id;
        this.routing = routing;
    }

    String routing() {
        return routing;
    }

    String latest() {
        return states.getLast();
    }

    void begin(String source) {
        states.add(source);
    }

    void acknowledge() {
        acknowledged = states.size() - 1;
    }

    /** Call it before a refresh, and what it returns afterwards. */
    Runnable refreshing() {
        int covered = acknowledged;
        return () -> refreshed = Math.max(refreshed, covered);
    }

    /** Call it before a get, and what it returns with the answer. No later get may then see anything older. */
    Consumer<String> getting() {
        int oldest = acknowledged;
        return seen -> acknowledged = Math.max(acknowledged, find(seen, oldest, "a get"));
    }

    Consumer<String> searching() {
        int oldest = refreshed;
        return seen -> find(seen, oldest, "a search");
    }

    private int find(String seen, int oldest, String reader) {
        List<String> allowed = states.subList(oldest, states.size());
        assertThat(allowed)
                .as("what %s may see of %s, which has been %s", reader, id, states)
                .contains(seen);
        return oldest + allowed.indexOf(seen);
    }
}
