package io.cleave.engine.schema.vector;

import java.io.IOException;
import org.apache.lucene.codecs.hnsw.FlatVectorsReader;
import org.apache.lucene.index.ByteVectorValues;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.KnnVectorValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.VectorEncoding;
import org.apache.lucene.util.hnsw.RandomVectorScorer;
import org.jspecify.annotations.Nullable;

/** The numbers of one vector. Bits are packed into bytes. */
@SuppressWarnings("ArrayRecordComponent") // Vectors are never compared for equality, and a copy would cost time.
public sealed interface Vector {
    /** The length of its array. */
    int length();

    /** A copy of its numbers. */
    default float[] toFloats() {
        return switch (this) {
            case Floats(var floats) -> floats.clone();
            case Bytes(var bytes) -> {
                float[] floats = new float[bytes.length];
                for (int i = 0; i < floats.length; i++) {
                    floats[i] = bytes[i];
                }
                yield floats;
            }
        };
    }

    /** Scores the vectors of a segment against this one, by their quantized form if they have one. */
    RandomVectorScorer scorerIn(FlatVectorsReader segment, String field) throws IOException;

    /** The vectors that a segment holds for a field, or null if it has none. */
    static @Nullable KnnVectorValues valuesIn(LeafReader segment, String field) throws IOException {
        FieldInfo info = segment.getFieldInfos().fieldInfo(field);
        return info != null && info.getVectorEncoding() == VectorEncoding.FLOAT32
                ? segment.getFloatVectorValues(field)
                : segment.getByteVectorValues(field);
    }

    /** It is valid until the next one is read from the same values. */
    static Vector at(KnnVectorValues values, int ordinal) throws IOException {
        return values instanceof FloatVectorValues floats
                ? new Floats(floats.vectorValue(ordinal))
                : new Bytes(((ByteVectorValues) values).vectorValue(ordinal));
    }

    /** The vector of a document, or null if it has none. */
    static @Nullable Vector of(LeafReader segment, String field, int doc) throws IOException {
        KnnVectorValues values = valuesIn(segment, field);
        KnnVectorValues.DocIndexIterator documents = values == null ? null : values.iterator();
        return values != null && documents != null && documents.advance(doc) == doc
                ? at(values, documents.index())
                : null;
    }

    record Floats(float[] values) implements Vector {
        @Override
        public int length() {
            return values.length;
        }

        @Override
        public RandomVectorScorer scorerIn(FlatVectorsReader segment, String field) throws IOException {
            return segment.getRandomVectorScorer(field, values);
        }
    }

    record Bytes(byte[] values) implements Vector {
        @Override
        public int length() {
            return values.length;
        }

        @Override
        public RandomVectorScorer scorerIn(FlatVectorsReader segment, String field) throws IOException {
            return segment.getRandomVectorScorer(field, values);
        }
    }
}
