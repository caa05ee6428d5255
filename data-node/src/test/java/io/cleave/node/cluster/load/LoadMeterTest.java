package io.cleave.node.cluster.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.load.Effort;
import io.cleave.model.load.LoadReport;
import io.cleave.model.topology.CoreId;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoadMeterTest {
    private static final CoreId CORE = new CoreId("books", 0);

    @Test
    void routingValuesShareTheWorkOnTheirDocuments() {
        LoadMeter meter = new LoadMeter();
        meter.share(CORE, "ann", new Effort(0, 400, 0, 4), Arrays.asList("acme", "acme", "acme", null));
        assertThat(meter.report("node").tenants().toString()).contains("acme", new Effort(0, 300, 0, 3).toString());
    }

    @Test
    void aReportNamesTheBusiestOfAnyNumberOfTenants() {
        LoadMeter meter = new LoadMeter();
        for (int tenant = 0; tenant < 100_000; tenant++) {
            meter.share(CORE, "ann", new Effort(0, 10, 0, 2), List.of("small-" + tenant, "acme"));
        }
        LoadReport report = meter.report("node");
        assertThat(report.tenants()).hasSizeLessThanOrEqualTo(32);
        assertThat(report.tenants().toString()).contains("acme");
    }
}
