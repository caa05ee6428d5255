package io.cleave.control.placement;

import io.cleave.model.control.ControlProtocol.Objection;
import io.cleave.model.units.ByteSize;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The hard rules. Each answers one concern, and its objection cites the value, the limit and the setting. */
enum PlacementRule {
    LIVE_NODE {
        @Override
        Optional<String> objection(CandidateCore core) {
            return objectIf(!core.node().live(), "%s is not live", core.node().name());
        }
    },
    DATA_ROLE {
        @Override
        Optional<String> objection(CandidateCore core) {
            return objectIf(
                    !core.node().holdsData(),
                    "%s lacks the role data in cleave.node.roles",
                    core.node().name());
        }
    },
    ALLOCATION_ENABLED {
        @Override
        Optional<String> objection(CandidateCore core) {
            return objectIf(
                    !core.settings().allocatesAll(),
                    "%s takes no core while %s is %s",
                    core.node().name(),
                    ClusterSettings.ALLOCATION,
                    core.settings().allocation);
        }
    },
    DRAINED_NODE {
        @Override
        Optional<String> objection(CandidateCore core) {
            String node = core.node().name();
            return objectIf(DrainedNodes.contains(core.survey().topology(), node), "%s is drained", node);
        }
    },
    ONE_COPY_PER_NODE {
        @Override
        Optional<String> objection(CandidateCore core) {
            String node = core.node().name();
            return objectIf(core.holders().contains(node), "%s already holds a copy of the shard", node);
        }
    },
    NODE_FILTER {
        @Override
        Optional<String> objection(CandidateCore core) {
            return NodeFilter.barring(core.policy().filters(), core.node()).map(filter -> filter.describe(core.node()));
        }
    },
    CORES_PER_NODE {
        @Override
        Optional<String> objection(CandidateCore core) {
            int limit = core.policy().coresPerNode();
            return objectIf(
                    core.collectionCores() >= limit,
                    "%s would hold %d cores of the collection and %s is %d",
                    core.node().name(),
                    core.collectionCores() + 1,
                    Policy.CORES_PER_NODE,
                    limit);
        }
    },
    UNUSED_NODE {
        @Override
        Optional<String> objection(CandidateCore core) {
            return objectIf(
                    core.policy().strategy() == AllocationStrategy.UNUSED && core.collectionCores() > 0,
                    "%s would hold %d cores of the collection and the allocation strategy is unused",
                    core.node().name(),
                    core.collectionCores() + 1);
        }
    },
    DISK_WATERMARK {
        @Override
        Optional<String> objection(CandidateCore core) {
            Usage.Disk disk = core.survey().usage().disk(core.node().name());
            Watermark watermark = core.settings().lowWatermark;
            if (disk == null || disk.freeBytes() - core.bytes() >= watermark.bytesToKeepFree(disk)) {
                return Optional.empty();
            }
            return Optional.of("%s has %s free, would take %s, and %s keeps %s free"
                    .formatted(
                            core.node().name(),
                            ByteSize.format(disk.freeBytes()),
                            ByteSize.format(core.bytes()),
                            watermark.setting(),
                            ByteSize.format(watermark.bytesToKeepFree(disk))));
        }
    };

    private static final List<PlacementRule> ALL = List.of(values());
    /** The rules that also want a core off a node where it already stands. */
    private static final List<PlacementRule> EVICTING =
            List.of(DATA_ROLE, DRAINED_NODE, NODE_FILTER, CORES_PER_NODE, UNUSED_NODE);

    abstract Optional<String> objection(CandidateCore core);

    /** The first objection of any rule, after that rule's name. */
    static Optional<String> firstObjection(CandidateCore core) {
        for (PlacementRule rule : ALL) {
            Optional<String> objection = rule.objection(core);
            if (objection.isPresent()) {
                return Optional.of("[%s] %s".formatted(rule.label(), objection.get()));
            }
        }
        return Optional.empty();
    }

    static List<Objection> allObjections(CandidateCore core) {
        return ALL.stream()
                .flatMap(rule -> rule.objection(core).map(reason -> new Objection(rule.label(), reason)).stream())
                .toList();
    }

    private String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    static boolean evicts(CandidateCore core) {
        return EVICTING.stream().anyMatch(rule -> rule.objection(core).isPresent());
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this project's only need for its library.
    private static Optional<String> objectIf(boolean broken, String format, Object... values) {
        return broken ? Optional.of(format.formatted(values)) : Optional.empty();
    }
}
