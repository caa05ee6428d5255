package io.cleave.cli.local;

import java.nio.file.Path;
import picocli.CommandLine.Option;

public final class FolderOption {
    private static final Path DEFAULT = Path.of(".cleave");

    @Option(names = "--dir", paramLabel = "D", description = "The cluster's folder. Default: .cleave")
    Path path = DEFAULT;

    public boolean isDefault() {
        return path.equals(DEFAULT);
    }

    @Override
    public String toString() {
        return path.toString();
    }
}
