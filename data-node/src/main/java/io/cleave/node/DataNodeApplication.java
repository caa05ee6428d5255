package io.cleave.node;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;

/** A data node: it hosts cores, and takes any request of the data API. */
@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
public final class DataNodeApplication {
    private static final String CARRIERS = "jdk.virtualThreadScheduler.parallelism";

    private DataNodeApplication() {}

    public static void main(String[] arguments) {
        // Virtual threads index, search and fsync here, and nothing pre-empts one on its carrier. With more carriers
        // than processors the operating system does, so a small request never queues behind a few large ones.
        int carriers = Math.max(16, 4 * Runtime.getRuntime().availableProcessors());
        System.getProperties().putIfAbsent(CARRIERS, Integer.toString(carriers));
        SpringApplication.run(DataNodeApplication.class, arguments);
    }
}
