package io.cleave.node.cluster.topology;

import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.CoreId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The latest report of each core, and which of them the control plane has yet to hear. */
final class ReportOutbox {
    private final Map<CoreId, CoreReport> latest = new HashMap<>();
    private final Set<CoreId> changed = new HashSet<>();

    /** Whether this is news. */
    synchronized boolean put(CoreReport report) {
        return !report.equals(latest.put(report.core(), report)) && changed.add(report.core());
    }

    synchronized boolean remove(CoreId core) {
        return latest.remove(core) != null && changed.add(core);
    }

    synchronized List<CoreReport> all() {
        return List.copyOf(latest.values());
    }

    /** Takes what changed, or everything. If it then fails to arrive, the next batch must be complete. */
    synchronized Batch take(boolean complete) {
        List<CoreReport> cores = new ArrayList<>();
        List<CoreId> removed = new ArrayList<>();
        for (CoreId core : changed) {
            CoreReport report = latest.get(core);
            if (report == null) {
                removed.add(core);
            } else {
                cores.add(report);
            }
        }
        changed.clear();
        return new Batch(complete ? all() : cores, removed);
    }

    record Batch(List<CoreReport> cores, List<CoreId> removed) {}
}
