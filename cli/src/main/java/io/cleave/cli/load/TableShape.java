package io.cleave.cli.load;

import io.cleave.cli.bulk.Place;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Where the table is in a CSV file, as its first rows show.
 *
 * @param headings one for each column; empty where the header has none
 * @param firstLine the rows above it are titles, the header and units
 */
record TableShape(char separator, List<String> headings, long firstLine) {
    private static final int SAMPLE_ROWS = 200;
    private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=(.)\"?\\R");

    static TableShape of(String file, String head, FormatOptions options, Consumer<String> notes) {
        Matcher declared = SEPARATOR_LINE.matcher(head);
        boolean declares = declared.lookingAt();
        char separator = options.separator != null
                ? options.separator
                : declares ? declared.group(1).charAt(0) : likeliestSeparator(head);
        // An empty line in its place keeps the numbers of the others.
        List<Row> rows = sample(file, declares ? "\n" + head.substring(declared.end()) : head, separator);
        if (!options.columns.isEmpty() || rows.isEmpty()) {
            return new TableShape(separator, options.columns, declares ? 2 : 1);
        }
        int at = options.headerLine == null ? findHeader(rows) : indexOf(new Place(file, options.headerLine), rows);
        Row header = rows.get(at);
        if (at > 0 && options.headerLine == null) {
            notes.accept("%s: taken as the header; what is above it is left out".formatted(header.place()));
        }
        List<Row> below = rows.subList(at + 1, rows.size());
        if (options.headerLine == null && startsWithUnits(below)) {
            notes.accept("%s: left out as a row of units; --header-line %d loads it"
                    .formatted(below.getFirst().place(), header.place().line()));
            return new TableShape(
                    separator, header.cells(), below.getFirst().place().line() + 1);
        }
        return new TableShape(separator, header.cells(), header.place().line() + 1);
    }

    private static int indexOf(Place header, List<Row> rows) {
        int index = rows.stream().map(Row::place).toList().indexOf(header);
        if (index < 0) {
            throw header.refusal("no row starts on the line that --header-line names");
        }
        return index;
    }

    private static List<Row> sample(String file, String head, char separator) {
        List<Row> rows = new ArrayList<>();
        try {
            Row.readAll(file, new StringReader(head), separator, row -> rows.add(row) && rows.size() < SAMPLE_ROWS);
        } catch (CommandException _) {
            // The head may end inside a cell, or the separator be wrong. The survey reports real damage.
        }
        return rows;
    }

    /** The one that parts the most rows into the same number of cells; or if two do, into the most cells. */
    private static char likeliestSeparator(String head) {
        char likeliest = ',';
        long highest = 0;
        for (char separator : new char[] {',', ';', '\t', '|'}) {
            List<Row> rows = sample("", head, separator);
            long score = rows.stream()
                    .collect(Collectors.groupingBy(row -> row.cells().size(), Collectors.counting()))
                    .entrySet()
                    .stream()
                    .filter(width -> width.getKey() > 1
                            && (separator == ','
                                    || 3 * width.getValue() > rows.size()
                                    || rows.getFirst().cells().size() > 1))
                    .mapToLong(width -> width.getValue() << Integer.SIZE | width.getKey())
                    .max()
                    .orElse(0);
            if (score > highest) {
                highest = score;
                likeliest = separator;
            }
        }
        return likeliest;
    }

    /** The first row that names every column which most rows fill. The first column may lack a name, as an index does. */
    private static int findHeader(List<Row> rows) {
        List<Row> body = rows.subList(rows.size() / 2, rows.size());
        int[] used = IntStream.range(
                        1, body.stream().mapToInt(Row::extent).max().orElse(0))
                .filter(index -> 2
                                * body.stream()
                                        .filter(row -> !row.cell(index).isEmpty())
                                        .count()
                        > body.size())
                .toArray();
        int at = IntStream.range(0, rows.size())
                .filter(index -> IntStream.of(used)
                        .noneMatch(column -> rows.get(index).cell(column).isEmpty()))
                .findFirst()
                .orElse(0);
        Row header = rows.get(at);
        Optional<String> value =
                header.filled().stream().filter(Spelling::isNumberOrDate).findFirst();
        boolean belowFullRow = rows.stream()
                .limit(at)
                .anyMatch(row -> 2 * row.filled().size() > header.filled().size());
        if (value.isPresent() || belowFullRow) {
            throw header.place()
                    .refusal(
                            "this may not be the header, since %s. Give --header-line N, or --columns A,B,C if there is none."
                                    .formatted(value.map(cell -> "it holds " + Console.quote(cell))
                                            .orElse("a row above it is nearly as full")));
        }
        return at;
    }

    /** Whether the first row has only words or signs, and those only above numbers. */
    private static boolean startsWithUnits(List<Row> rows) {
        return rows.size() > 2
                && rows.getFirst().extent() > 1
                && !rows.getFirst().filled().stream().allMatch(Column::isAbsent)
                && IntStream.range(0, rows.getFirst().extent()).allMatch(index -> {
                    String unit = rows.getFirst().cell(index);
                    return unit.isEmpty()
                            || (unit.chars().noneMatch(Character::isDigit)
                                    && rows.stream()
                                            .skip(1)
                                            .map(row -> row.cell(index))
                                            .allMatch(cell -> !cell.isEmpty() && !Character.isLetter(cell.charAt(0))));
                });
    }
}
