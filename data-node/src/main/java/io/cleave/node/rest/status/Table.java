package io.cleave.node.rest.status;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.text.Glob;
import io.cleave.model.units.ByteSize;
import io.cleave.model.units.TimeValue;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@code _cat} table: columns over rows of some type, and the parameters that every such table takes. */
public final class Table<R> {
    /** A cell as a string, and in the text of the answer. */
    private static final int CELL_BYTES = 128;

    private final List<Column<R>> columns = new ArrayList<>();
    private boolean shownByDefault = true;

    /** A cell that is written in the unit that the parameter {@code bytes} names, and sorted by its size. */
    record Bytes(long count) {}

    /** A cell that is written in the unit that the parameter {@code time} names, and sorted by its length. */
    public record Millis(long count) {}

    private enum Format {
        TEXT,
        TXT,
        JSON
    }

    private record Column<R>(List<String> names, String help, boolean byDefault, Function<R, @Nullable Object> cell) {}

    /**
     * Adds a column.
     *
     * @param names its name and then its short names, between commas
     */
    public Table<R> column(String names, String help, Function<R, @Nullable Object> cell) {
        columns.add(new Column<>(List.of(names.split(",", -1)), help, shownByDefault, cell));
        return this;
    }

    /** The columns that follow are shown only if {@code h} asks for them. */
    public Table<R> onRequest() {
        shownByDefault = false;
        return this;
    }

    /** Adds the two columns of the present moment. */
    public Table<R> clock() {
        return column(
                        "epoch,t,time",
                        "seconds since 1970-01-01 00:00:00",
                        _ -> Instant.now().getEpochSecond())
                .column(
                        "timestamp,ts,hms,hhmmss",
                        "time in HH:MM:SS",
                        _ -> DateTimeFormatter.ofPattern("HH:mm:ss")
                                .format(Instant.now().atOffset(ZoneOffset.UTC)));
    }

    public Handler.Work serve(Request request, Supplier<List<R>> rows) {
        boolean help = request.flag("help", false);
        boolean headed = request.flag("v", false);
        Format format = request.choice("format", request.prefersJson() ? Format.JSON : Format.TEXT);
        Map<String, Column<R>> chosen = chosen(request.list("h"));
        Comparator<R> order = order(request.list("s"));
        long unit = request.has("bytes") ? ByteSize.parse("1" + request.string("bytes"), "bytes") : 0;
        long timeUnit = request.has("time")
                ? TimeValue.parse("1" + request.string("time"), "time").toNanos()
                : 0;
        CommonParameters.readLocally(request);
        return () -> {
            if (help) {
                return help();
            }
            List<String> headings = List.copyOf(chosen.keySet());
            List<List<@Nullable String>> cells = new ArrayList<>();
            for (R row : rows.get().stream().sorted(order).toList()) {
                MemoryAccount.current().charge((long) CELL_BYTES * headings.size());
                List<@Nullable String> line = new ArrayList<>();
                chosen.values().forEach(column -> line.add(text(column.cell.apply(row), unit, timeUnit)));
                cells.add(line);
            }
            if (format == Format.JSON) {
                return asJson(headings, cells);
            }
            if (headed) {
                cells.addFirst(new ArrayList<>(headings));
            }
            return asText(cells, " ");
        };
    }

    /** By heading: a column that is asked for by a short name is headed by it. */
    private Map<String, Column<R>> chosen(List<String> asked) {
        Map<String, Column<R>> chosen = new LinkedHashMap<>();
        for (String name : asked.isEmpty() ? List.of("*") : asked) {
            if (!name.contains("*")) {
                // Tools ask for figures that are not measured here, and Elasticsearch too passes over a name that it
                // lacks.
                find(name).ifPresent(column -> chosen.put(name, column));
                continue;
            }
            for (Column<R> column : columns) {
                if (asked.isEmpty() ? column.byDefault : Glob.matches(name, column.names.getFirst())) {
                    chosen.put(column.names.getFirst(), column);
                }
            }
        }
        return chosen;
    }

    private Optional<Column<R>> find(String name) {
        return columns.stream().filter(column -> column.names.contains(name)).findFirst();
    }

    private Column<R> named(String name) {
        return find(name)
                .orElseThrow(() ->
                        Errors.illegalArgument("this table has no column [%s]; ?help lists them".formatted(name)));
    }

    private Comparator<R> order(List<String> keys) {
        Comparator<R> order = (_, _) -> 0;
        for (String key : keys) {
            Column<R> column = named(key.replaceFirst(":(asc|desc)$", ""));
            Comparator<R> ascending = (one, other) -> compare(column.cell.apply(one), column.cell.apply(other));
            order = order.thenComparing(key.endsWith(":desc") ? ascending.reversed() : ascending);
        }
        return order;
    }

    private static int compare(@Nullable Object one, @Nullable Object other) {
        if (one == null || other == null) {
            return Boolean.compare(one != null, other != null);
        }
        if (one instanceof Bytes first && other instanceof Bytes second) {
            return Long.compare(first.count, second.count);
        }
        if (one instanceof Millis first && other instanceof Millis second) {
            return Long.compare(first.count, second.count);
        }
        if (one instanceof Number first && other instanceof Number second) {
            return Double.compare(first.doubleValue(), second.doubleValue());
        }
        return one.toString().compareTo(other.toString());
    }

    private static @Nullable String text(@Nullable Object cell, long unit, long timeUnit) {
        return switch (cell) {
            case null -> null;
            case Bytes(long count) -> unit == 0 ? ByteSize.format(count) : Long.toString(count / unit);
            case Millis(long count) ->
                timeUnit > 0
                        ? Long.toString(TimeUnit.MILLISECONDS.toNanos(count) / timeUnit)
                        : count < 1000 ? count + "ms" : String.format(Locale.ROOT, "%.1fs", (double) count / 1000);
            default -> cell.toString();
        };
    }

    private Response help() {
        List<List<@Nullable String>> lines = new ArrayList<>();
        for (Column<R> column : columns) {
            String shortNames = String.join(",", column.names.subList(1, column.names.size()));
            lines.add(new ArrayList<>(List.of(column.names.getFirst(), shortNames, column.help)));
        }
        return asText(lines, " | ");
    }

    private static Response asJson(List<String> headings, List<List<@Nullable String>> cells) {
        return Response.json(json -> {
            json.writeStartArray();
            for (List<@Nullable String> line : cells) {
                json.writeStartObject();
                for (int column = 0; column < headings.size(); column++) {
                    json.writeStringProperty(headings.get(column), line.get(column));
                }
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    private static Response asText(List<List<@Nullable String>> cells, String separator) {
        int[] widths = new int[cells.isEmpty() ? 0 : cells.getFirst().size()];
        for (List<@Nullable String> line : cells) {
            Arrays.setAll(
                    widths,
                    column -> Math.max(
                            widths[column],
                            Objects.toString(line.get(column), "").length()));
        }
        StringBuilder text = new StringBuilder();
        for (List<@Nullable String> line : cells) {
            for (int column = 0; column < widths.length; column++) {
                String cell = Objects.toString(line.get(column), "");
                text.append(cell);
                if (column < widths.length - 1) {
                    text.repeat(' ', widths[column] - cell.length()).append(separator);
                }
            }
            text.append('\n');
        }
        return Response.text(text.toString());
    }
}
