package io.cleave.node.shard.primary;

import io.cleave.node.shard.replication.ToReplica;
import io.cleave.node.shard.shipping.Pins;
import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.folder.LatestCheckpoint;
import java.nio.file.Path;

/** What a primary has for other cores: its log, and its latest checkpoint with the folder that holds the files. */
record ReplicationSource(ToReplica.From from, Journal journal, LatestCheckpoint latest, Path folder, Pins pins) {
    long epoch() {
        return from.epoch();
    }

    /** Takes over the caller's reference to the checkpoint. */
    Pins.Pin pin(Checkpoint checkpoint) {
        return pins.pin(folder, checkpoint.manifest().files(), checkpoint);
    }
}
