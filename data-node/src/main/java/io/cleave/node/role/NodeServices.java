package io.cleave.node.role;

import io.cleave.node.cluster.Topologies;
import io.cleave.node.disk.Disk;
import io.cleave.node.index.IndexingBudget;
import io.cleave.node.mapping.Indexing;
import io.cleave.node.repository.Repositories;
import io.cleave.node.shipping.FileFetcher;
import io.cleave.node.shipping.LocalFiles;
import io.cleave.node.shipping.Pins;
import io.cleave.node.transport.Transport;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

/** What all of a node's cores share. */
@Component
public record NodeServices(
        Topologies topologies,
        Transport transport,
        Pins pins,
        LocalFiles localFiles,
        FileFetcher fetcher,
        Indexing.Source indexing,
        IndexingBudget budget,
        MeterRegistry meters,
        Disk disk,
        Repositories repositories) {}
