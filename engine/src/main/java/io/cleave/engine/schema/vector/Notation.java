package io.cleave.engine.schema.vector;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;

/** How a vector is written in JSON.  */
public enum Notation {
    ARRAY,
    /** Floats are big-endian. */
    BASE64,
    HEX;

    public String write(Vector vector) {
        return switch (this) {
            case ARRAY -> asArray(vector);
            case BASE64 -> '"' + Base64.getEncoder().encodeToString(bytesOf(vector)) + '"';
            case HEX -> '"' + HexFormat.of().formatHex(bytesOf(vector)) + '"';
        };
    }

    private static String asArray(Vector vector) {
        StringBuilder json = new StringBuilder(12 * vector.length()).append('[');
        for (int i = 0; i < vector.length(); i++) {
            switch (vector) {
                case Vector.Floats(var floats) -> json.append(floats[i]);
                case Vector.Bytes(var bytes) -> json.append(bytes[i]);
            }
            json.append(i + 1 < vector.length() ? ',' : ']');
        }
        return json.toString();
    }

    private static byte[] bytesOf(Vector vector) {
        return switch (vector) {
            case Vector.Bytes(var bytes) -> bytes;
            case Vector.Floats(var floats) -> {
                ByteBuffer bytes = ByteBuffer.allocate(floats.length * Float.BYTES);
                bytes.asFloatBuffer().put(floats);
                yield bytes.array();
            }
        };
    }
}
