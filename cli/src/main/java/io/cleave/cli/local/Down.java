package io.cleave.cli.local;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "down", description = "Stops a local cluster, and keeps its data.")
public final class Down implements Callable<Integer> {
    @Mixin
    FolderOption dir = new FolderOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!ClusterFolder.holdsCluster(dir.path)) {
            System.out.printf("There is no cluster in %s.%n", dir.path);
            return 0;
        }
        try (ClusterFolder folder = ClusterFolder.open(dir.path)) {
            int stopped = Shutdown.stop(folder.processes());
            System.out.printf(
                    "%s The data stays in %s.%n", stopped == 0 ? "Nothing was running." : "Stopped.", dir.path);
        }
        return 0;
    }
}
