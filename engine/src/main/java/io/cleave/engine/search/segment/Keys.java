package io.cleave.engine.search.segment;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The values that hits are sorted by and buckets are named by: null, a Long, a Double, a Float or a BytesRef. */
public final class Keys {
    private Keys() {}

    public static void write(WireWriter out, @Nullable Object key) {
        switch (key) {
            case null -> out.writeByte(0);
            case Long whole -> out.writeByte(1).writeNumber(whole);
            case Double decimal -> out.writeByte(2).writeDouble(decimal);
            case Float single -> out.writeByte(3).writeInt(Float.floatToIntBits(single));
            case BytesRef bytes -> out.writeByte(4).writeBytes(bytes);
            default -> throw new IllegalArgumentException("not a key: " + key.getClass());
        }
    }

    public static @Nullable Object read(WireReader in) {
        return switch (in.readByte()) {
            case 0 -> null;
            case 1 -> (Object) in.readNumber();
            case 2 -> (Object) in.readDouble();
            case 3 -> (Object) Float.intBitsToFloat(in.readInt());
            case 4 -> in.readBytes();
            default -> throw new IllegalArgumentException("not a key");
        };
    }

    public static int compare(Object left, Object right) {
        if (left instanceof Long first && right instanceof Long second) {
            return Long.compare(first, second);
        }
        if (left instanceof Number first && right instanceof Number second) {
            return Double.compare(first.doubleValue(), second.doubleValue());
        }
        if (left instanceof BytesRef first && right instanceof BytesRef second) {
            return first.compareTo(second);
        }
        throw Options.illegal("a field to sort or aggregate on is a number in one index and a string in another");
    }

    /** Compares in either direction. Null is first or last, whichever the direction. */
    public static int compare(@Nullable Object left, @Nullable Object right, boolean descending, boolean nullFirst) {
        if (left == null || right == null) {
            return nullFirst
                    ? Boolean.compare(left != null, right != null)
                    : Boolean.compare(left == null, right == null);
        }
        return descending ? compare(right, left) : compare(left, right);
    }
}
