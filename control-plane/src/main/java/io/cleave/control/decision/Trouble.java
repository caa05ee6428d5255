package io.cleave.control.decision;

import io.cleave.control.reconcile.Reports;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import java.time.Duration;

/** Ends a task that waits for a core which will not come. */
final class Trouble {
    private Trouble() {}

    static void requireNone(Reports reports, String node, CoreId core, Duration nodeAbsence, String otherwise) {
        CoreReport report = reports.of(node, core);
        if (report != null && report.phase() == CoreReport.Phase.FAILED) {
            throw new CleaveException(
                    ErrorCode.INTERNAL, "%s: its core on %s failed: %s".formatted(otherwise, node, report.failure()));
        }
        if (reports.silence(node).compareTo(nodeAbsence) > 0) {
            throw new CleaveException(
                    ErrorCode.INTERNAL,
                    "%s: its core on %s has been away for more than %d s"
                            .formatted(otherwise, node, nodeAbsence.toSeconds()));
        }
    }
}
