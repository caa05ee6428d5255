package io.cleave.node.cluster.config;

import io.cleave.model.control.Activity;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The registry of the node's meters, with those of the JVM and the process. */
@Configuration(proxyBeanMethods = false)
class Metrics {
    @Bean
    JvmGcMetrics collectorMetrics() {
        return new JvmGcMetrics();
    }

    @Bean
    PrometheusMeterRegistry meterRegistry(JvmGcMetrics collectorMetrics) {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        registry.config().meterFilter(new Latencies());
        List.of(
                        collectorMetrics,
                        new JvmMemoryMetrics(),
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new FileDescriptorMetrics(),
                        new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        return registry;
    }

    /** Gives the timers of requests buckets, from which a monitor can take percentiles over many nodes. */
    private static final class Latencies implements MeterFilter {
        private static final Set<String> TIMERS = Set.of("cleave.http.requests", "cleave.search", "cleave.write");

        @Override
        public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
            return TIMERS.contains(id.getName())
                    ? DistributionStatisticConfig.builder()
                            .serviceLevelObjectives(Activity.BOUNDS.stream()
                                    .mapToDouble(Duration::toNanos)
                                    .toArray())
                            .build()
                            .merge(config)
                    : config;
        }
    }
}
