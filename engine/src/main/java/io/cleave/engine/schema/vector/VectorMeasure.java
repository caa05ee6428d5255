package io.cleave.engine.schema.vector;

import java.util.stream.IntStream;
import org.apache.lucene.util.VectorUtil;

/** What a script can compute of two vectors of one field. */
public enum VectorMeasure {
    COSINE,
    DOT_PRODUCT,
    L1_NORM,
    L2_NORM,
    HAMMING;

    public double between(Vector left, Vector right, boolean bits) {
        if (left instanceof Vector.Floats(var first) && right instanceof Vector.Floats(var second)) {
            return between(first, second);
        }
        byte[] first = ((Vector.Bytes) left).values();
        byte[] second = ((Vector.Bytes) right).values();
        return bits || this == HAMMING ? betweenBits(first, second) : between(left.toFloats(), right.toFloats());
    }

    private double between(float[] left, float[] right) {
        return switch (this) {
            case COSINE ->
                VectorUtil.dotProduct(left, right)
                        / Math.sqrt((double) VectorUtil.dotProduct(left, left) * VectorUtil.dotProduct(right, right));
            case DOT_PRODUCT -> VectorUtil.dotProduct(left, right);
            case L1_NORM ->
                IntStream.range(0, left.length)
                        .mapToDouble(i -> Math.abs(left[i] - right[i]))
                        .sum();
            case L2_NORM -> Math.sqrt(VectorUtil.squareDistance(left, right));
            case HAMMING ->
                throw new IllegalArgumentException("hamming distance is only supported for byte or bit vectors");
        };
    }

    private double betweenBits(byte[] left, byte[] right) {
        return switch (this) {
            case COSINE -> throw new IllegalArgumentException("cosineSimilarity is not supported for bit vectors");
            case DOT_PRODUCT ->
                IntStream.range(0, left.length)
                        .map(i -> Integer.bitCount(left[i] & right[i] & 0xFF))
                        .sum();
            case L1_NORM, HAMMING -> VectorUtil.xorBitCount(left, right);
            case L2_NORM -> Math.sqrt(VectorUtil.xorBitCount(left, right));
        };
    }
}
