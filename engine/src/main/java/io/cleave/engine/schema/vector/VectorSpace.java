package io.cleave.engine.schema.vector;

import io.cleave.engine.support.json.Options;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.VectorUtil;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * The vectors of one field, and how near two of them are. Scores are Elasticsearch's: never negative, and higher when nearer.
 *
 * @param dimensions 0 until the first document settles them
 */
public record VectorSpace(Element element, int dimensions, Metric metric) {
    /** Of a vector's array, so a vector of bits has eight times as many dimensions. */
    public static final int MAX_LENGTH = 4096;

    private static final double UNIT_TOLERANCE = 1e-3;

    public enum Element {
        FLOAT,
        BYTE,
        BIT
    }

    public enum Metric {
        COSINE(VectorSimilarityFunction.COSINE),
        DOT_PRODUCT(VectorSimilarityFunction.DOT_PRODUCT),
        L2_NORM(VectorSimilarityFunction.EUCLIDEAN),
        MAX_INNER_PRODUCT(VectorSimilarityFunction.MAXIMUM_INNER_PRODUCT);

        private final VectorSimilarityFunction function;

        Metric(VectorSimilarityFunction function) {
            this.function = function;
        }

        public VectorSimilarityFunction function() {
            return function;
        }
    }

    public static VectorSpace read(Options options) {
        Element element = options.choice("element_type", Element.FLOAT);
        boolean bits = element == Element.BIT;
        VectorSpace space = new VectorSpace(
                element,
                options.has("dims") ? options.integer("dims", 1, 1, bits ? MAX_LENGTH * Byte.SIZE : MAX_LENGTH) : 0,
                options.choice("similarity", bits ? Metric.L2_NORM : Metric.COSINE));
        if (bits && (space.metric != Metric.L2_NORM || space.dimensions % Byte.SIZE != 0)) {
            throw options.refusal(
                    "has bits, so it needs the [similarity] l2_norm, and [dims] that are a multiple of 8");
        }
        return space;
    }

    public int dimensionsOf(Vector vector) {
        return element == Element.BIT ? vector.length() * Byte.SIZE : vector.length();
    }

    /** The length of a vector's array. */
    public int length() {
        return element == Element.BIT ? dimensions / Byte.SIZE : dimensions;
    }

    /** Reads the array at which the parser stands. The parser is left at its end, even if it is refused. */
    public Vector readArray(JsonParser parser) {
        float[] numbers = new float[dimensions == 0 ? MAX_LENGTH : length()];
        int count = 0;
        boolean numeric = true;
        for (JsonToken token; (token = parser.nextToken()) != JsonToken.END_ARRAY; count++) {
            if (!token.isNumeric()) {
                numeric = false;
                parser.skipChildren();
            } else if (count < numbers.length) {
                numbers[count] = parser.getFloatValue();
            }
        }
        if (!numeric) {
            throw Options.illegal("a vector must be one array of numbers");
        }
        requireLength(count);
        return of(count == numbers.length ? numbers : Arrays.copyOf(numbers, count));
    }

    /** Reads an array of numbers or a string, from a tree. */
    public Vector read(Object json) {
        if (!(json instanceof List<?> list)) {
            return decode(json.toString());
        }
        requireLength(list.size());
        float[] numbers = new float[list.size()];
        for (int i = 0; i < numbers.length; i++) {
            if (!(list.get(i) instanceof Number number)) {
                throw Options.illegal("a vector must be one array of numbers");
            }
            numbers[i] = number.floatValue();
        }
        return of(numbers);
    }

    private Vector of(float[] numbers) {
        if (element == Element.FLOAT) {
            return new Vector.Floats(numbers);
        }
        byte[] bytes = new byte[numbers.length];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) numbers[i];
            if (bytes[i] != numbers[i]) {
                throw Options.illegal(
                        "a vector of bytes takes whole numbers from -128 to 127, but has [%s] at dimension [%d]"
                                .formatted(numbers[i], i));
            }
        }
        return new Vector.Bytes(bytes);
    }

    /** A string may fit both notations, and its length then decides. */
    public Notation notationOf(String text) {
        return element != Element.FLOAT
                        && (dimensions == 0 ? text.length() % 2 == 0 : text.length() == 2 * length())
                        && text.chars().allMatch(HexFormat::isHexDigit)
                ? Notation.HEX
                : Notation.BASE64;
    }

    public Vector decode(String text) {
        byte[] bytes;
        try {
            bytes = notationOf(text) == Notation.HEX
                    ? HexFormat.of().parseHex(text)
                    : Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException _) {
            throw Options.illegal("a vector must be an array of numbers, Base64, or for bytes hexadecimal");
        }
        if (element != Element.FLOAT) {
            requireLength(bytes.length);
            return new Vector.Bytes(bytes);
        }
        if (bytes.length % Float.BYTES != 0) {
            throw Options.illegal("a vector of floats in Base64 must have four bytes for each dimension");
        }
        requireLength(bytes.length / Float.BYTES);
        float[] floats = new float[bytes.length / Float.BYTES];
        ByteBuffer.wrap(bytes).asFloatBuffer().get(floats);
        return new Vector.Floats(floats);
    }

    private void requireLength(int length) {
        long given = element == Element.BIT ? (long) length * Byte.SIZE : length;
        if (dimensions > 0 && given != dimensions) {
            throw Options.illegal(
                    "the vector has a different number of dimensions [%d] than defined in the mapping [%d]"
                            .formatted(given, dimensions));
        }
        if (length == 0 || length > MAX_LENGTH) {
            throw Options.illegal("a vector must have from 1 to %d numbers, not %d".formatted(MAX_LENGTH, length));
        }
    }

    /** The vector, unless it has a number that is not finite. If it is to be scored, the metric must be defined for it too. */
    public Vector checked(Vector vector, boolean scored) {
        double squares = switch (vector) {
            case Vector.Floats(var floats) -> squares(floats);
            case Vector.Bytes(var bytes) -> VectorUtil.dotProduct(bytes, bytes);
        };
        // With room for the square of a difference.
        if (!(squares < Float.MAX_VALUE / 4)) {
            throw Options.illegal("a vector cannot hold NaN or infinite values, or have an infinite magnitude");
        }
        if (scored && metric == Metric.COSINE && squares < Float.MIN_NORMAL) {
            throw Options.illegal("The [cosine] similarity does not support vectors with zero magnitude.");
        }
        if (scored
                && metric == Metric.DOT_PRODUCT
                && element == Element.FLOAT
                && Math.abs(squares - 1) > UNIT_TOLERANCE) {
            throw Options.illegal("The [dot_product] similarity can only be used with unit-length vectors.");
        }
        return vector;
    }

    private static double squares(float[] floats) {
        double sum = 0;
        for (float value : floats) {
            sum += value * value;
        }
        return sum;
    }

    public float score(Vector left, Vector right) {
        return switch (left) {
            case Vector.Floats(var floats) -> metric.function.compare(floats, ((Vector.Floats) right).values());
            case Vector.Bytes(var bytes) ->
                element == Element.BIT
                        ? BitVectorsFormat.score(bytes, ((Vector.Bytes) right).values())
                        : metric.function.compare(bytes, ((Vector.Bytes) right).values());
        };
    }

    /** The score of two vectors whose cosine, product or distance is this. */
    public double scoreOf(double similarity) {
        return switch (metric) {
            case COSINE -> (1 + similarity) / 2;
            case DOT_PRODUCT ->
                element == Element.FLOAT ? (1 + similarity) / 2 : 0.5 + similarity / (32768.0 * dimensions);
            case L2_NORM ->
                element == Element.BIT ? (dimensions - similarity) / dimensions : 1 / (1 + similarity * similarity);
            case MAX_INNER_PRODUCT -> VectorUtil.scaleMaxInnerProductScore((float) similarity);
        };
    }
}
