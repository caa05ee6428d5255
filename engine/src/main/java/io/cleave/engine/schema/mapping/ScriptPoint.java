package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.script.Execution;
import io.cleave.engine.script.runtime.Scriptable;
import java.util.Map;

/** A point as a script sees it. */
public record ScriptPoint(GeoPoint point) implements Execution.Shown {
    @Scriptable
    double getLat() {
        return point.lat();
    }

    @Scriptable
    double getLon() {
        return point.lon();
    }

    @Override
    public Object json() {
        return Map.of("lat", point.lat(), "lon", point.lon());
    }

    @Override
    public String toString() {
        return point.lat() + ", " + point.lon();
    }
}
