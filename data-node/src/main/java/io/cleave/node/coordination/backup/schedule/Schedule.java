package io.cleave.node.coordination.backup.schedule;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.units.TimeValue;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.scheduling.support.CronExpression;

/** When a policy is due: a cron expression in Elasticsearch's dialect, in UTC, or an interval from when it was stored. */
public sealed interface Schedule {
    /** The first time that is later than this one. */
    Instant after(Instant time);

    static Schedule parse(String text, Instant origin) {
        String[] fields = text.strip().split("\\s+", -1);
        if (fields.length == 1) {
            Duration interval = TimeValue.parse(fields[0], "schedule");
            if (interval.toSeconds() < 1 || interval.toDays() > 366) {
                throw Errors.illegalArgument(
                        "the interval of a schedule is from 1s to 366d, and not [%s]".formatted(text));
            }
            return new Every(interval, origin);
        }
        try {
            if (fields.length != 6 && !(fields.length == 7 && fields[6].equals("*"))) {
                throw new IllegalArgumentException(
                        "give seconds, minutes, hours, day of the month, month and day of the week, as in [0 30 1 * * ?]");
            }
            fields[5] = Cron.fromSundayAsOne(fields[5]);
            Cron cron = new Cron(CronExpression.parse(String.join(" ", Arrays.copyOf(fields, 6))));
            var _ = cron.after(origin);
            return cron;
        } catch (IllegalArgumentException failure) {
            throw Errors.illegalArgument("invalid schedule [%s]: %s".formatted(text, failure.getMessage()));
        }
    }

    /** The times after the first and up to the second. */
    default Stream<Instant> between(Instant since, Instant until) {
        return Stream.iterate(after(since), time -> !time.isAfter(until), this::after);
    }

    record Every(Duration interval, Instant origin) implements Schedule {
        @Override
        public Instant after(Instant time) {
            long passed = Math.floorDiv(Duration.between(origin, time).toMillis(), interval.toMillis());
            return origin.plus(interval.multipliedBy(passed + 1));
        }
    }

    record Cron(CronExpression expression) implements Schedule {
        private static final Pattern DAY = Pattern.compile("(?<![/#\\d])\\d+");

        /** Elasticsearch counts the days of the week from 1, and Spring from 0. */
        private static String fromSundayAsOne(String days) {
            return DAY.matcher(days.replace("*/", "1/")).replaceAll(day -> {
                if (!day.group().matches("[1-7]")) {
                    throw new IllegalArgumentException("the days of the week are 1 for Sunday to 7 for Saturday");
                }
                return Integer.toString(Integer.parseInt(day.group()) - 1);
            });
        }

        @Override
        public Instant after(Instant time) {
            ZonedDateTime next = expression.next(time.atZone(ZoneOffset.UTC));
            if (next == null) {
                throw new IllegalArgumentException("no such time ever comes");
            }
            return next.toInstant();
        }
    }
}
