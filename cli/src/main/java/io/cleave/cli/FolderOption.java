package io.cleave.cli;

import java.nio.file.Path;
import picocli.CommandLine.Option;

final class FolderOption {
    @Option(names = "--dir", paramLabel = "D", description = "The cluster's folder. Default: .cleave")
    Path path = Path.of(".cleave");
}
