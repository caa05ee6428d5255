package io.cleave.engine.search.aggregation.terms;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.bucket.IpRanges;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.ComputedSeries;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.lucene.util.BytesRef;

/** A bucket for each network of a given size. */
public final class IpPrefix extends AllTerms implements TermKeys {
    private final Values values;
    private final boolean ipv6;
    private final int length;
    private final boolean appendsLength;
    private final boolean keyed;
    private final int minCount;

    public IpPrefix(Spec spec) {
        super(spec);
        Options options = spec.options();
        values = IpRanges.addresses(spec);
        ipv6 = options.flag("is_ipv6", false);
        length = options.integer("prefix_length", -1, 0, ipv6 ? 128 : 32);
        if (length < 0) {
            throw options.refusal("requires [prefix_length]");
        }
        appendsLength = options.flag("append_prefix_length", false);
        keyed = options.flag("keyed", false);
        minCount = options.integer("min_doc_count", 1, 1, Integer.MAX_VALUE);
    }

    @Override
    public String typeName() {
        return "ip_prefix";
    }

    @Override
    TermKeys keys() {
        return this;
    }

    private BytesRef network(Object address) {
        return requireNonNull(IpRanges.network((BytesRef) address, length + (ipv6 ? 0 : 96), false));
    }

    @Override
    public Series open(Scope scope) throws IOException {
        Series addresses = values.open(scope);
        Rows one = scope.newRows();
        Rows read = scope.newRows();
        return new ComputedSeries(scope, ValueFormat.IP, leaf -> {
            Column.Cursor cursor = addresses.open(leaf);
            return doc -> {
                one.clear();
                one.add(doc, 0, 0);
                cursor.read(one, read);
                List<BytesRef> networks = new ArrayList<>();
                for (int row = 0; row < read.size; row++) {
                    networks.add(network(addresses.key(read.values[row])));
                }
                return networks;
            };
        });
    }

    @Override
    public ReducedBucket.Label label(Object key) {
        String name = ValueFormat.IP.show(key) + (appendsLength ? "/" + length : "");
        return (keyed ? ReducedBucket.Label.named(name, _ -> {}) : ReducedBucket.Label.named(name)).and(out -> {
            out.json.writeBooleanProperty("is_ipv6", ipv6).writeNumberProperty("prefix_length", length);
            if (!ipv6) {
                out.json.writePOJOProperty(
                        "netmask", ValueFormat.IP.show(network(ValueFormat.IP.parse("255.255.255.255"))));
            }
        });
    }

    @Override
    boolean reports(Object key, long count) {
        return true;
    }

    @Override
    Reduced pick(Collection<Bucket> buckets, long documents, Reducing reducing) {
        return new Reduced.Several(
                buckets.stream()
                        .filter(bucket -> bucket.count >= minCount)
                        .sorted(Comparator.comparing(bucket -> bucket.key, Keys::compare))
                        .map(bucket -> reducing.bucket(bucket, label(bucket.key)))
                        .toList(),
                keyed);
    }
}
