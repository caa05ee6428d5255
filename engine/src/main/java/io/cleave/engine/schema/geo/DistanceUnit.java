package io.cleave.engine.schema.geo;

import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A unit of distance. */
public enum DistanceUnit {
    INCHES(0.0254, "in", "inch"),
    YARDS(0.9144, "yd", "yards"),
    FEET(0.3048, "ft", "feet"),
    KILOMETERS(1000, "km", "kilometers"),
    NAUTICAL_MILES(1852, "NM", "nmi", "nauticalmiles"),
    MILLIMETERS(0.001, "mm", "millimeters"),
    CENTIMETERS(0.01, "cm", "centimeters"),
    MILES(1609.344, "mi", "miles"),
    METERS(1, "m", "meters");

    private static final Pattern DISTANCE = Pattern.compile("([-+]?[\\d.]{1,40}(?:[eE][-+]?\\d{1,3})?) ?([a-zA-Z]*)");

    private final double meters;

    @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
    private final List<String> names;

    DistanceUnit(double meters, String... names) {
        this.meters = meters;
        this.names = List.of(names);
    }

    public static DistanceUnit named(String name) {
        return Stream.of(values())
                .filter(unit -> unit.names.contains(name))
                .findAny()
                .orElseThrow(() -> Options.illegal("No distance unit match [%.100s]".formatted(name)));
    }

    public double meters() {
        return meters;
    }

    /** Reads a distance such as {@code 12km}. A bare number is in this unit. */
    public double toMeters(Object distance) {
        Matcher parts = DISTANCE.matcher(distance.toString().strip());
        if (!parts.matches()) {
            throw Options.illegal("[%.100s] is not a distance".formatted(distance));
        }
        return GeoPoint.number(parts.group(1)) * (parts.group(2).isEmpty() ? this : named(parts.group(2))).meters;
    }
}
