package io.cleave.engine.schema.format;

import io.cleave.engine.schema.vector.Vector;
import org.apache.lucene.document.KnnByteVectorField;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.jspecify.annotations.Nullable;

/** The Lucene fields of vectors, which say where their source has them, so that it need not keep them too. */
public final class SourceVectors {
    private SourceVectors() {}

    /** Without a place, the source keeps the vector's text. */
    public static IndexableField field(
            String name, Vector vector, VectorSimilarityFunction function, SourceGaps.@Nullable Place place) {
        return switch (vector) {
            case Vector.Floats(var floats) -> new PlacedFloats(name, floats, function, place);
            case Vector.Bytes(var bytes) -> new PlacedBytes(name, bytes, function, place);
        };
    }

    private static final class PlacedFloats extends KnnFloatVectorField implements SourceGaps.Placed {
        private final SourceGaps.@Nullable Place place;

        PlacedFloats(String name, float[] vector, VectorSimilarityFunction function, SourceGaps.@Nullable Place place) {
            super(name, vector, function);
            this.place = place;
        }

        @Override
        public SourceGaps.@Nullable Place place() {
            return place;
        }
    }

    private static final class PlacedBytes extends KnnByteVectorField implements SourceGaps.Placed {
        private final SourceGaps.@Nullable Place place;

        PlacedBytes(String name, byte[] vector, VectorSimilarityFunction function, SourceGaps.@Nullable Place place) {
            super(name, vector, function);
            this.place = place;
        }

        @Override
        public SourceGaps.@Nullable Place place() {
            return place;
        }
    }
}
