package io.cleave.ui;

import static java.util.Objects.requireNonNullElse;

import io.cleave.model.units.ByteSize;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers and times as people read them. Templates know it as {@code f}. */
public record Formats(Instant now) {
    private static final Pattern OWN_WORD = Pattern.compile(
            "(?:an?|the|there|this|that|no|it|its|your|cannot|give|tick|choose|unable|failed|invalid|unknown) ");
    private static final Pattern JAVA = Pattern.compile("(?:[a-z]+\\.)+(\\w+?)(?:Exception|Error)\\b");

    /** A reason as a sentence. It names no Java class, and a first word that may be a user's name for something keeps its case. */
    public String sentence(String reason) {
        String plain = JAVA.matcher(reason.replaceFirst("^Validation Failed: 1: (.*);$", "$1"))
                .replaceAll(name ->
                        name.group(1).replaceAll("(?<=[a-z])(?=[A-Z])", " ").toLowerCase(Locale.ROOT));
        return OWN_WORD.matcher(plain).lookingAt()
                ? Character.toUpperCase(plain.charAt(0)) + plain.substring(1)
                : plain;
    }

    /** Whether values that are joined by commas hold this one. */
    public boolean lists(@Nullable String values, String value) {
        return values != null && List.of(values.split(",", -1)).contains(value);
    }

    public String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    public String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    public String bytes(long bytes) {
        return ByteSize.format(bytes).toUpperCase(Locale.ROOT).replaceFirst("(?=[A-Z])", "\u00a0");
    }

    public String ago(Instant time) {
        Duration age = Duration.between(time, now);
        return age.toSeconds() < 5 ? "just now" : span(age) + " ago";
    }

    public String took(Instant start, @Nullable Instant end) {
        return span(Duration.between(start, requireNonNullElse(end, now)));
    }

    public String time(long epochMillis) {
        return Instant.ofEpochMilli(epochMillis)
                .truncatedTo(ChronoUnit.SECONDS)
                .toString()
                .replace('T', ' ')
                .replace("Z", " UTC");
    }

    private static String span(Duration span) {
        if (span.toSeconds() < 1) {
            return span.toMillis() + " ms";
        }
        if (span.toMinutes() < 2) {
            return span.toSeconds() + " s";
        }
        if (span.toHours() < 2) {
            return span.toMinutes() + " min";
        }
        return span.toDays() < 2 ? span.toHours() + " h" : span.toDays() + " days";
    }
}
