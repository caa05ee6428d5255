package io.cleave.tests.console;

import java.io.IOException;
import java.nio.file.Path;

/** The journey with a mouse, on the cluster that {@code cleave up} starts by default. */
class ConsoleTest extends Journey {
    @Override
    Site open(Path scratch) throws IOException {
        return Site.plain();
    }
}
