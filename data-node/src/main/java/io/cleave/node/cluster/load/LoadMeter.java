package io.cleave.node.cluster.load;

import io.cleave.model.load.Effort;
import io.cleave.model.load.LoadReport;
import io.cleave.model.load.Tenant;
import io.cleave.model.topology.CoreId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Adds up the work of this node's cores between two reports. Any thread may call it. */
@Component
public final class LoadMeter {
    private static final int CORES = 128;
    private static final int TENANTS = 32;
    private static final int USERS = 16;

    /** Counting many more than are reported keeps the error of those small. */
    private static final int SPARE = 16;

    /** A routing value can be as long as a request. */
    private static final int LONGEST_ROUTING = 512;

    private static final class Period {
        final HeavyHitters<CoreId> cores = new HeavyHitters<>(CORES * SPARE);
        final HeavyHitters<Tenant> tenants = new HeavyHitters<>(TENANTS * SPARE);
        final HeavyHitters<String> users = new HeavyHitters<>(USERS * SPARE);
        Effort total = Effort.NONE;
    }

    private Period period = new Period();

    public synchronized void add(CoreId core, Effort effort) {
        period.total = period.total.plus(effort);
        period.cores.add(core, effort);
    }

    /** For an effort of any node that was made for this user, who is empty for the cluster's own work. */
    public synchronized void attribute(String user, Effort effort) {
        if (!user.isEmpty()) {
            period.users.add(user, effort);
        }
    }

    /** The same for one routing value. */
    public synchronized void attribute(String collectionId, String routing, Effort effort) {
        if (routing.length() <= LONGEST_ROUTING) {
            period.tenants.add(new Tenant(collectionId, routing), effort);
        }
    }

    /** For work on some documents of a core, which their routing values share. A document may have none. */
    public void share(CoreId core, String user, Effort effort, List<? extends @Nullable String> routings) {
        add(core, effort);
        attribute(user, effort);
        Map<String, Integer> routed = new HashMap<>();
        for (String routing : routings) {
            if (routing != null) {
                routed.merge(routing, 1, Integer::sum);
            }
        }
        routed.forEach(
                (routing, count) -> attribute(core.collectionId(), routing, effort.part(count, routings.size())));
    }

    /** Ends the period. */
    public LoadReport report(String node) {
        Period ended;
        synchronized (this) {
            ended = period;
            period = new Period();
        }
        return new LoadReport(
                node,
                ended.total,
                ended.cores.heaviest(CORES),
                ended.tenants.heaviest(TENANTS),
                ended.users.heaviest(USERS));
    }
}
