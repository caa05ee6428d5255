package io.cleave.node.shard.role;

import io.cleave.node.cluster.load.LoadMeter;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.shard.repository.Repositories;
import io.cleave.node.shard.shipping.FileFetcher;
import io.cleave.node.shard.shipping.LocalFiles;
import io.cleave.node.shard.shipping.Pins;
import io.cleave.node.storage.disk.Disk;
import io.cleave.node.storage.index.IndexingBudget;
import io.cleave.node.storage.index.Mappings;
import io.cleave.node.storage.index.MergeThreads;
import io.cleave.node.storage.index.Remappers;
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
        Mappings mappings,
        Remappers remappers,
        IndexingBudget budget,
        MergeThreads mergeThreads,
        MeterRegistry meters,
        LoadMeter load,
        Disk disk,
        Repositories repositories) {}
