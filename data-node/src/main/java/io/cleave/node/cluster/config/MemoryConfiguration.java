package io.cleave.node.cluster.config;

import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.RequestMemory;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The memory of the node's requests, and its meters. */
@Configuration(proxyBeanMethods = false)
class MemoryConfiguration {
    @Bean
    RequestMemory requestMemory(MeterRegistry meters) {
        RequestMemory memory = new RequestMemory();
        Gauge.builder("cleave.memory.requests.bytes", memory::used).register(meters);
        Gauge.builder("cleave.memory.requests.max.bytes", () -> Heap.REQUESTS).register(meters);
        // Netty takes its direct memory past the JDK's count of it.
        if (ByteBufAllocator.DEFAULT instanceof ByteBufAllocatorMetricProvider buffers) {
            Gauge.builder("cleave.memory.network.bytes", () -> buffers.metric().usedDirectMemory())
                    .register(meters);
        }
        return memory;
    }
}
