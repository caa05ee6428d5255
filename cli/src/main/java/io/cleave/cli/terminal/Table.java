package io.cleave.cli.terminal;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of text in aligned columns. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        rows.add(List.of(headings));
    }

    public void add(Object... cells) {
        rows.add(Stream.of(cells).map(cell -> Console.harmless(cell.toString())).toList());
    }

    /** After an empty line. A table without rows prints nothing. */
    public void printTo(PrintWriter out) {
        if (rows.size() > 1) {
            String format = IntStream.range(0, rows.getFirst().size())
                    .mapToObj(column -> "%-"
                            + rows.stream()
                                    .mapToInt(row -> row.get(column).length())
                                    .max()
                                    .orElseThrow() + "s")
                    .collect(Collectors.joining("  "));
            out.println();
            rows.forEach(row -> out.println(format.formatted(row.toArray()).stripTrailing()));
        }
    }
}
