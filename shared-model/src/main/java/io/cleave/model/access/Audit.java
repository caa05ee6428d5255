package io.cleave.model.access;

import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/** Writes who logged in, who was refused and who changed what, each as one line of JSON. It is never given a body or a secret. */
public final class Audit {
    /** The name of the logger that both apps give the lines to. */
    public static final String LOGGER = "cleave.audit";

    private static final int REFUSALS_A_SECOND = 20;
    private static final int LONGEST_VALUE = 500;
    private static final Pattern UNSAFE = Pattern.compile("[\\x00-\\x1f\\x7f-\\x9f\\u2028\\u2029\"\\\\]");

    private final Consumer<String> log;
    private final LongSupplier clock;
    private long second;
    private int refusals;
    private long leftOut;

    /** The clock gives epoch milliseconds. */
    public Audit(Consumer<String> log, LongSupplier clock) {
        this.log = log;
        this.clock = clock;
    }

    public void loggedIn(String user, String address, String request) {
        log.accept(line("login", user, address, request, ""));
    }

    public void changed(String user, String address, String request, int status) {
        log.accept(line("change", user, address, request, ",\"status\":" + status));
    }

    /** Anybody can cause a refusal, so only so many are written. The next line counts those that were left out. */
    public synchronized void refused(String user, String address, String request, int status) {
        long now = clock.getAsLong() / 1000;
        refusals = now == second ? refusals + 1 : 1;
        second = now;
        if (refusals > REFUSALS_A_SECOND) {
            leftOut++;
            return;
        }
        log.accept(line(
                "refusal",
                user,
                address,
                request,
                ",\"status\":" + status + (leftOut == 0 ? "" : ",\"left_out\":" + leftOut)));
        leftOut = 0;
    }

    private static String line(String event, String user, String address, String request, String rest) {
        return "{\"event\":\"%s\",\"user\":\"%s\",\"address\":\"%s\",\"request\":\"%s\"%s}"
                .formatted(event, escaped(user), escaped(address), escaped(request), rest);
    }

    private static String escaped(String text) {
        return UNSAFE.matcher(text.length() > LONGEST_VALUE ? text.substring(0, LONGEST_VALUE) + "…" : text)
                .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
    }
}
