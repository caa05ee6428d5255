package io.cleave.node.coordination.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Hashes some fields to the value that Elasticsearch gives them, so that ids made of it stay the same after a move. */
final class Fingerprint {
    private Fingerprint() {}

    @SuppressWarnings("deprecation") // MD5 and SHA-1 name things here, and protect nothing.
    static HashFunction function(String method) {
        return switch (method) {
            case "md5" -> Hashing.md5();
            case "sha-256" -> Hashing.sha256();
            case "sha-512" -> Hashing.sha512();
            default -> Hashing.sha1();
        };
    }

    static Processor processor(Options options) {
        List<FieldPath> fields =
                options.strings("fields").stream().sorted().map(FieldPath::of).toList();
        if (fields.isEmpty()) {
            throw options.refusal("requires [fields]");
        }
        FieldPath target = FieldPath.of(options.string("target_field", "fingerprint"));
        String salt = options.string("salt", "");
        HashFunction function = function(options.oneOf("method", "sha-1", "md5", "sha-256", "sha-512"));
        boolean ignoresMissing = options.flag("ignore_missing", false);
        return event -> {
            List<FieldPath> present = fields.stream().filter(event::hasValue).toList();
            if (present.size() < fields.size() && !ignoresMissing) {
                throw Options.illegal("missing a field of %s when calculating fingerprint".formatted(fields));
            }
            if (!present.isEmpty()) {
                Hasher hasher = function.newHasher().putString(salt, UTF_8);
                present.forEach(field -> add(event.get(field), hasher));
                event.set(
                        target, Base64.getEncoder().encodeToString(hasher.hash().asBytes()));
            }
        };
    }

    private static void add(@Nullable Object value, Hasher hasher) {
        switch (value) {
            case List<?> list -> list.forEach(element -> add(element, hasher));
            case Map<?, ?> object ->
                new TreeMap<>(Json.asObject(object)).forEach((name, member) -> {
                    add(name, hasher);
                    add(member, hasher);
                });
            case null -> hasher.putByte((byte) 0);
            case Integer number -> hasher.putByte((byte) 0).putInt(number);
            case Long number -> hasher.putByte((byte) 0).putLong(number);
            case Float number -> hasher.putByte((byte) 0).putFloat(number);
            case Double number -> hasher.putByte((byte) 0).putDouble(number);
            case Boolean truth -> hasher.putByte((byte) 0).putByte((byte) (truth ? 1 : 2));
            default -> hasher.putByte((byte) 0).putString(value.toString(), UTF_8);
        }
    }
}
