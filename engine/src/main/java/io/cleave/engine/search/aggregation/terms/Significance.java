package io.cleave.engine.search.aggregation.terms;

import io.cleave.engine.script.Execution;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** How unusual a term is. */
@FunctionalInterface
interface Significance {
    /** One thread at a time may use it. */
    Formula start();

    @FunctionalInterface
    interface Formula {
        /** The term is in {@code count} of the {@code size} matches, and in {@code allCount} of all {@code allSize} documents. */
        double score(double count, double size, double allCount, double allSize);
    }

    static Significance parse(Options options) {
        if (options.has("script_heuristic")) {
            Options scripted = options.object("script_heuristic");
            Script script = Script.parse(scripted.required("script")).checkedFor(Scripted.class);
            scripted.done();
            return () -> new Scripted(script);
        }
        String name = Stream.of("mutual_information", "chi_square", "gnd", "percentage")
                .filter(options::has)
                .findFirst()
                .orElse("jlh");
        Options own = options.object(name);
        boolean superset = name.equals("jlh") || name.equals("percentage") || own.flag("background_is_superset", true);
        boolean negatives = (name.equals("mutual_information") || name.equals("chi_square"))
                && own.flag("include_negatives", false);
        own.done();
        return () -> (count, size, givenCount, givenSize) -> {
            double allCount = superset ? Math.max(givenCount, name.equals("jlh") ? 1 : count) : givenCount + count;
            double allSize = superset ? givenSize : givenSize + size;
            double share = count / size;
            double allShare = allCount / allSize;
            if (!negatives && share < allShare && !name.equals("percentage") && !name.equals("gnd")) {
                return 0;
            }
            return switch (name) {
                case "percentage" -> count / allCount;
                case "gnd" ->
                    count == allCount && count == size
                            ? 1
                            : Math.exp(-(Math.log(Math.max(allCount, size)) - Math.log(count))
                                    / (Math.log(allSize) - Math.log(Math.min(allCount, size))));
                case "chi_square" ->
                    allSize
                            * Math.pow(count * allSize - size * allCount, 2)
                            / (size * allCount * (allSize - size) * (allSize - allCount));
                case "mutual_information" ->
                    information(count, allCount, size, allSize)
                            + information(allCount - count, allCount, allSize - size, allSize)
                            + information(size - count, allSize - allCount, size, allSize)
                            + information(
                                    allSize - allCount - size + count, allSize - allCount, allSize - size, allSize);
                default -> (share - allShare) * (share / allShare);
            };
        };
    }

    /** The bits that one cell of the table of term and match tells, given the sums of its row and its column. */
    private static double information(double cell, double row, double column, double all) {
        return cell <= 0 ? 0 : cell / all * Math.log(cell * all / (row * column)) / Math.log(2);
    }

    final class Scripted extends Execution implements Formula {
        private final Map<String, Object> variables;

        Scripted(Script script) {
            super(script);
            variables = new HashMap<>(script.params());
        }

        @Override
        protected Map<String, Object> params() {
            return Collections.unmodifiableMap(variables);
        }

        @Override
        public double score(double count, double size, double allCount, double allSize) {
            variables.putAll(Map.of(
                    "_subset_freq",
                    (long) count,
                    "_subset_size",
                    (long) size,
                    "_superset_freq",
                    (long) allCount,
                    "_superset_size",
                    (long) allSize));
            return runForNumber();
        }
    }
}
