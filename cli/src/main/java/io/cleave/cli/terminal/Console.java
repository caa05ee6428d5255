package io.cleave.cli.terminal;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** What a command tells its user beside its result: notes, and on a terminal a progress bar below them. */
public final class Console {
    private static final int BAR_WIDTH = 30;
    private static final long REDRAW_NANOS = Duration.ofMillis(100).toNanos();
    private static final int QUOTED_LENGTH = 60;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private final PrintWriter err;
    private final boolean interactive = Boolean.getBoolean("cleave.terminal");
    private long drawnAt = System.nanoTime();
    private boolean showsBar;

    public Console(PrintWriter err) {
        this.err = err;
    }

    /** Text from a file or a server, on one line and with nothing that a terminal would obey. */
    public static String harmless(String text) {
        return CONTROL.matcher(text).replaceAll(" ");
    }

    public static String quote(String value) {
        return "\"%s\"".formatted(value.length() > QUOTED_LENGTH ? value.substring(0, QUOTED_LENGTH) + "..." : value);
    }

    public static String bytes(long count) {
        int unit = Math.min(4, (63 - Long.numberOfLeadingZeros(count | 1)) / 10);
        return unit == 0
                ? count + " B"
                : String.format(Locale.ROOT, "%.1f %cB", count / Math.pow(1024, unit), " KMGT".charAt(unit));
    }

    public synchronized void note(String line) {
        clear();
        err.println(harmless(line));
        err.flush();
    }

    public synchronized void progress(double fraction, Supplier<String> label) {
        if (interactive && System.nanoTime() - drawnAt > REDRAW_NANOS) {
            int filled = Math.clamp((long) (fraction * BAR_WIDTH), 0, BAR_WIDTH);
            err.printf(
                    "\r[%s%s] %3.0f%% %s\033[K",
                    "#".repeat(filled), "-".repeat(BAR_WIDTH - filled), 100 * fraction, harmless(label.get()));
            err.flush();
            drawnAt = System.nanoTime();
            showsBar = true;
        }
    }

    public synchronized void clear() {
        if (showsBar) {
            err.print("\r\033[K");
            err.flush();
            showsBar = false;
        }
    }
}
