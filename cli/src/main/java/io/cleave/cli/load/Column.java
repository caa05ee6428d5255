package io.cleave.cli.load;

import static java.util.Objects.requireNonNullElse;

import io.cleave.cli.bulk.Place;
import io.cleave.cli.load.FormatOptions.ColumnType;
import io.cleave.cli.terminal.Console;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the cells of one column hold, in all the files: which spellings read them, and which do not. */
final class Column {
    /** What stands for no value among numbers or dates. In text it is text: NA is also Namibia. */
    private static final Pattern ABSENT = Pattern.compile("(?i)n/?a|nan|null|none|\\\\N|-+|\\?|#[A-Z/0]+[!?]?");
    /** Figures with a unit, a sign or a short year. Nobody would take them for words. */
    private static final Pattern FIGURE =
            Pattern.compile("[(\\p{Sc}\\h\u2212-]{0,3}\\p{Nd}[\\p{Nd}.,/\\h-]{0,24}(?:[)%\\p{Sc}]|\\h\\S{1,4})?");
    /** A spelling that has missed this many more cells than it has read is tried no more. */
    private static final int HOPELESS = 100;

    record Cell(Place place, String text) {
        @Override
        public String toString() {
            return "%s at %s".formatted(Console.quote(text), place);
        }
    }

    /** How one spelling fared. */
    static final class Trial {
        final Spelling spelling;
        long hits;
        long misses;
        boolean hasFraction;

        @Nullable
        Cell firstMiss;

        private Trial(Spelling spelling) {
            this.spelling = spelling;
        }

        boolean readsAll() {
            return hits > 0 && misses == 0;
        }
    }

    private final String name;
    private final List<Trial> trials;
    private final boolean typed;
    private @Nullable Cell first;
    private @Nullable Cell firstAbsent;
    private @Nullable Cell firstAmbiguous;

    /** A column that the user has given a type keeps trying its spellings, whatever they miss. */
    Column(String name, List<Spelling> spellings, boolean typed) {
        this.name = name;
        this.trials = spellings.stream().map(Trial::new).toList();
        this.typed = typed;
    }

    static boolean isAbsent(String cell) {
        return ABSENT.matcher(cell).matches();
    }

    String name() {
        return name;
    }

    void add(Place place, String cell) {
        String agreed = null;
        for (Trial trial : trials) {
            if (!typed && trial.misses - trial.hits > HOPELESS) {
                continue;
            }
            String value = trial.spelling.read(cell);
            if (value != null) {
                trial.hits++;
                trial.hasFraction |= trial.spelling.type() == ColumnType.NUMBER
                        && (value.contains(".") || value.contains("e") || value.contains("E"));
                if (firstAmbiguous == null && agreed != null && !agreed.equals(value)) {
                    firstAmbiguous = new Cell(place, cell);
                }
                agreed = value;
            } else if (isAbsent(cell)) {
                firstAbsent = requireNonNullElse(firstAbsent, new Cell(place, cell));
                return;
            } else if (trial.misses++ == 0) {
                trial.firstMiss = new Cell(place, cell);
            }
        }
        if (first == null) {
            first = new Cell(place, cell);
        }
    }

    /** The spellings that read the most cells. */
    List<Trial> best() {
        long most = trials.stream().mapToLong(trial -> trial.hits).max().orElse(0);
        return trials.stream().filter(trial -> trial.hits == most).toList();
    }

    boolean isEmpty() {
        return first == null && firstAbsent == null;
    }

    /** A cell that two spellings read differently. */
    Optional<Cell> ambiguous() {
        return Optional.ofNullable(firstAmbiguous);
    }

    /** A number that may be a spreadsheet's count of days, in a column whose name suggests dates. */
    Optional<Cell> dayCount() {
        return Optional.ofNullable(first)
                .filter(cell -> cell.text.matches("[2-5]\\d{4}(\\.\\d+)?")
                        && name.matches("(?i).*(date|day|time).*|.*(ed|_at|_on)"));
    }

    Optional<Cell> absent() {
        return Optional.ofNullable(firstAbsent);
    }

    /** The cell that keeps a column of mostly numbers or dates from being one. */
    Optional<Cell> spoiler() {
        return best().stream()
                .filter(trial -> trial.hits > 0 && trial.hits >= trial.misses)
                .findFirst()
                .map(trial -> trial.firstMiss)
                .or(() -> Optional.ofNullable(first)
                        .filter(cell -> FIGURE.matcher(cell.text).matches()));
    }
}
