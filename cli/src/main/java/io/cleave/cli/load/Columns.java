package io.cleave.cli.load;

import io.cleave.cli.load.FormatOptions.ColumnType;
import io.cleave.cli.load.FormatOptions.Decimal;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The columns of all the tables: what each is called, and after the survey, how its cells are read. */
final class Columns {
    private static final Pattern PUNCTUATION = Pattern.compile("[\\h_-]+");

    private final FormatOptions options;
    private final KnownFields known;
    private final List<Spelling> dates;
    private final Map<String, Column> byName = new LinkedHashMap<>();
    private final Map<String, Spelling> chosen = new HashMap<>();

    Columns(FormatOptions options, KnownFields known) {
        this.options = options;
        this.known = known;
        dates = options.dateFormat == null
                ? Spelling.DATES
                : List.of(Spelling.Day.of(options.dateFormat), Spelling.DATES.getFirst());
    }

    static boolean sameName(String one, String other) {
        return PUNCTUATION
                .matcher(one)
                .replaceAll("")
                .equalsIgnoreCase(PUNCTUATION.matcher(other).replaceAll(""));
    }

    /** The column under a heading: a field that the collection or an earlier file has, in whatever case, or a new one. */
    Column named(String heading, char separator) {
        String given = Normalizer.normalize(heading, Normalizer.Form.NFC);
        String name =
                options.keepNames || given.equals("_id") || known.names().contains(given) || byName.containsKey(given)
                        ? given
                        : Stream.concat(known.names().stream(), byName.keySet().stream())
                                .filter(field -> sameName(field, given))
                                .findFirst()
                                .orElseGet(() -> fieldName(given));
        return byName.computeIfAbsent(name, _ -> {
            ColumnType type = typeGiven(name);
            // Among commas, "1,5" is as likely a list as a number.
            List<Spelling> numerals = options.decimal == Decimal.COMMA
                    ? List.of(Spelling.COMMA)
                    : options.decimal == Decimal.POINT || separator == ','
                            ? List.of(Spelling.POINT)
                            : List.of(Spelling.POINT, Spelling.COMMA);
            return new Column(
                    name,
                    Stream.of(List.of(Spelling.TRUTH), numerals, dates)
                            .flatMap(List::stream)
                            .filter(spelling -> type == null || spelling.type() == type)
                            .toList(),
                    type != null);
        });
    }

    /** A name that starts as a program's would, such as {@code userId}, keeps its case. */
    private static String fieldName(String heading) {
        String joined = heading.replaceAll("\\.*[\\h\\v]+", "_").replaceAll("^\\.+|\\.+$", "");
        return Character.isLowerCase(heading.charAt(0)) ? joined : joined.toLowerCase(Locale.ROOT);
    }

    private @Nullable ColumnType typeGiven(String name) {
        return options.types.entrySet().stream()
                .filter(given -> sameName(given.getKey(), name))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
    }

    /** Null for text. */
    @Nullable
    Spelling spellingOf(Column column) {
        return chosen.get(column.name());
    }

    /** Chooses each column's spelling, and returns their types. Throws where it would have to guess. */
    Map<String, FieldType> settle(KnownFields mapped, Consumer<String> notes) {
        for (String name : options.types.keySet()) {
            if (byName.keySet().stream().noneMatch(column -> sameName(column, name))) {
                throw new CommandException(
                        "--type names %s, but the columns of CSV files are %s".formatted(name, byName.keySet()));
            }
        }
        chosen.clear();
        Map<String, FieldType> types = new LinkedHashMap<>();
        for (Column column : byName.values()) {
            if (column.isEmpty() || column.name().equals("_id")) {
                continue;
            }
            JsonNode definition = mapped.definitionOf(column.name());
            Column.Trial trial = takesText(definition) ? null : choose(column, !definition.isMissingNode(), notes);
            types.put(
                    column.name(),
                    trial == null
                            ? FieldType.TEXT
                            : switch (trial.spelling.type()) {
                                case NUMBER -> trial.hasFraction ? FieldType.DOUBLE : FieldType.LONG;
                                case DATE -> FieldType.DATE;
                                case BOOLEAN -> FieldType.BOOLEAN;
                                case TEXT -> FieldType.TEXT;
                            });
            if (trial != null) {
                chosen.put(column.name(), trial.spelling);
                column.dayCount()
                        .ifPresent(cell -> notes.accept(
                                "%s is a number. If %s counts a spreadsheet's days, save the column as dates."
                                        .formatted(column.name(), cell)));
                column.absent()
                        .ifPresent(cell ->
                                notes.accept("%s has no value in cells such as %s".formatted(column.name(), cell)));
            }
        }
        return types;
    }

    private static boolean takesText(JsonNode definition) {
        return definition.has("format")
                || Set.of("text", "keyword", "ip")
                        .contains(definition.path("type").asString(""));
    }

    /** If the mapping or the user has fixed the type, the odd cell is rejected. Otherwise it makes the column text. */
    private Column.@Nullable Trial choose(Column column, boolean mapped, Consumer<String> notes) {
        boolean typed = typeGiven(column.name()) != null;
        List<Column.Trial> best = column.best().stream()
                .filter(trial -> typed || trial.readsAll() || (mapped && trial.hits > 0))
                .toList();
        if (best.isEmpty()) {
            column.spoiler()
                    .filter(_ -> !typed && !mapped)
                    .ifPresent(cell -> notes.accept(
                            "%s is text, because of %s. See --type, --decimal and --date-format if it should not be."
                                    .formatted(column.name(), cell)));
            return null;
        }
        if (best.size() == 1 || column.ambiguous().isEmpty()) {
            return best.getFirst();
        }
        List<Column.Trial> proven =
                best.stream().filter(trial -> isProven(trial.spelling)).toList();
        if (proven.size() == 1) {
            return proven.getFirst();
        }
        Column.Cell cell = column.ambiguous().orElseThrow();
        throw cell.place()
                .refusal("%s in the column %s can be read in two ways. Give %s."
                        .formatted(
                                Console.quote(cell.text()),
                                column.name(),
                                best.stream()
                                        .map(trial ->
                                                option(trial.spelling) + " for " + trial.spelling.read(cell.text()))
                                        .collect(Collectors.joining(", or "))));
    }

    /** Whether another column can be read in this way alone. */
    private boolean isProven(Spelling spelling) {
        return byName.values().stream()
                .map(Column::best)
                .anyMatch(best -> best.size() == 1
                        && best.getFirst().readsAll()
                        && best.getFirst().spelling.equals(spelling));
    }

    private static String option(Spelling spelling) {
        return switch (spelling) {
            case Spelling.Day day -> "--date-format " + day.pattern();
            case Spelling.Numeral numeral ->
                "--decimal " + numeral.mark().name().toLowerCase(Locale.ROOT);
            case Spelling.Truth _ -> "--type boolean";
        };
    }
}
