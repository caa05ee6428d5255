package io.cleave.node.cluster.config;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Warns at start of a machine that is not set up for a data node. */
@Component
final class HostCheck {
    private static final Logger LOG = LoggerFactory.getLogger(HostCheck.class);

    HostCheck() {
        if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system) {
            String group = read("/proc/self/cgroup")
                    .filter(line -> line.startsWith("0::"))
                    .map(line -> line.substring(3))
                    .orElse("");
            new Host(
                            system.getMaxFileDescriptorCount(),
                            limit("/proc/sys/vm/max_map_count"),
                            system.getTotalMemorySize(),
                            Math.min(
                                    system.getTotalSwapSpaceSize(),
                                    limit("/sys/fs/cgroup%s/memory.swap.max".formatted(group))),
                            Runtime.getRuntime().maxMemory())
                    .warnings()
                    .forEach(LOG::warn);
        }
    }

    private static long limit(String file) {
        return read(file)
                .filter(text -> text.matches("\\d{1,18}"))
                .map(Long::parseLong)
                .orElse(Long.MAX_VALUE);
    }

    /** The first line; none on a system that lacks the file. */
    private static Optional<String> read(String file) {
        try (Stream<String> lines = Files.lines(Path.of(file))) {
            return lines.findFirst();
        } catch (IOException | UncheckedIOException _) {
            return Optional.empty();
        }
    }
}
