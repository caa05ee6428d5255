package io.cleave.engine.search.aggregation.terms;

import io.cleave.engine.schema.geo.GeoBox;
import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.schema.geo.Geohash;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Shaped;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.SourceSeries;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.lucene.geo.Component2D;
import org.apache.lucene.geo.Rectangle;
import org.apache.lucene.index.PointValues;
import org.jspecify.annotations.Nullable;

/** The cells of a {@code geohash_grid} or a {@code geotile_grid}. Their keys descend, as Elasticsearch breaks ties. */
public final class GeoCells implements TermKeys {
    private static final int MAX_ZOOM = 29;
    private static final double MAX_LATITUDE = 85.0511287798066;

    private final String type;
    private final Values points;
    private final int precision;
    private final @Nullable Rectangle bounds;

    public GeoCells(Spec spec) {
        Options options = spec.options();
        type = spec.type();
        points = Values.ofPoints(spec);
        precision = isHashed()
                ? Geohash.length(options.string("precision", "5"))
                : options.integer("precision", 7, 0, MAX_ZOOM);
        bounds = options.has("bounds") ? GeoBox.parse(options.object("bounds"), GeoPoint::checked) : null;
    }

    private boolean isHashed() {
        return type.equals("geohash_grid");
    }

    /** Tests keys: a cell is kept if it overlaps the bounds. */
    public @Nullable Predicate<Object> filter() {
        return bounds == null ? null : key -> keeps(~(Long) key);
    }

    private boolean isWanted(Rectangle cell) {
        if (bounds == null) {
            return true;
        }
        boolean east = cell.maxLon > bounds.minLon;
        boolean west = cell.minLon < bounds.maxLon;
        return cell.maxLat > bounds.minLat
                && cell.minLat < bounds.maxLat
                && (bounds.crossesDateline() ? (east || west) : (east && west));
    }

    private Rectangle box(long cell, int level) {
        return level == 0
                ? new Rectangle(-90, 90, -180, 180)
                : GeoBox.cell(Options.of(type, Map.of(isHashed() ? "geohash" : "geotile", name(cell, level))));
    }

    /** Adds the cells that a shape touches within this one, going down a level at a time. */
    private void cover(Component2D shape, long cell, int level, List<Long> into) {
        Rectangle box = box(cell, level);
        if (!isWanted(box)
                || shape.relate(box.minLon, box.maxLon, box.minLat, box.maxLat)
                        == PointValues.Relation.CELL_OUTSIDE_QUERY) {
            return;
        }
        if (level == precision) {
            into.add(cell);
            MemoryAccount.current().charge(96);
            Reducing.checkBuckets(into.size());
            return;
        }
        for (long part = 0; part < (isHashed() ? 32 : 4); part++) {
            cover(
                    shape,
                    isHashed() ? (cell << 5) | part : (cell << 1) | ((part >> 1) << MAX_ZOOM) | (part & 1),
                    level + 1,
                    into);
        }
    }

    private long cellOf(long stored) {
        if (isHashed()) {
            long interleaved = Long.expand((stored & 0xFFFF_FFFFL) ^ (1L << 31), 0xAAAA_AAAA_AAAA_AAAAL)
                    | Long.expand((stored >>> Integer.SIZE) ^ (1L << 31), 0x5555_5555_5555_5555L);
            return interleaved >>> (Long.SIZE - 5 * precision);
        }
        GeoPoint point = GeoPoint.decode(stored);
        double sine = Math.sin(Math.toRadians(Math.clamp(point.lat(), -MAX_LATITUDE, MAX_LATITUDE)));
        return (tile((point.lon() + 180) / 360) << MAX_ZOOM)
                | tile(0.5 - Math.log((1 + sine) / (1 - sine)) / (4 * Math.PI));
    }

    private long tile(double fraction) {
        return Math.clamp((long) (fraction * (1L << precision)), 0, (1L << precision) - 1);
    }

    public String name(long cell) {
        return name(cell, precision);
    }

    private String name(long cell, int level) {
        if (!isHashed()) {
            return level + "/" + (cell >>> MAX_ZOOM) + "/" + (cell & ((1L << MAX_ZOOM) - 1));
        }
        long bits = cell << (Long.SIZE - 5 * level);
        return Geohash.of(
                GeoPoint.decode((((Long.compress(bits, 0x5555_5555_5555_5555L) ^ (1L << 31)) + 1) << Integer.SIZE)
                        | ((Long.compress(bits, 0xAAAA_AAAA_AAAA_AAAAL) ^ (1L << 31)) + 1)),
                level);
    }

    @Override
    public String typeName() {
        return type;
    }

    @Override
    public Series open(Scope scope) throws IOException {
        return cells(scope).map(cell -> ~cell, ValueFormat.WHOLE);
    }

    /** The cells themselves. Only those of shapes are held to the bounds here. */
    public Series cells(Scope scope) throws IOException {
        MappedField field = points.field();
        if (!(field instanceof Shaped shapes)) {
            return points.open(scope).map(this::cellOf, ValueFormat.WHOLE);
        }
        return SourceSeries.of(scope, field, ValueFormat.WHOLE, json -> {
            List<Long> cells = new ArrayList<>();
            shapes.partsIn(json).forEach(part -> cover(part, 0, 0, cells));
            return cells;
        });
    }

    /** The cell of a tile such as {@code 8/131/84}. */
    public long tileNamed(String name) {
        if (!name.matches(precision + "/\\d{1,9}/\\d{1,9}")) {
            throw Options.illegal("[%.100s] is not a tile of precision %d".formatted(name, precision));
        }
        String[] parts = name.split("/", -1);
        return (Long.parseLong(parts[1]) << MAX_ZOOM) | Long.parseLong(parts[2]);
    }

    public boolean keeps(long cell) {
        return bounds == null || isWanted(box(cell, precision));
    }

    public Values points() {
        return points;
    }

    @Override
    public ReducedBucket.Label label(Object key) {
        return ReducedBucket.Label.named(name(~(Long) key));
    }
}
