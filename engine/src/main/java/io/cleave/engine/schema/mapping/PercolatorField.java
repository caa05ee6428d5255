package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.ScanQuery;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.internal.hppc.IntHashSet;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.StringHelper;
import org.jspecify.annotations.Nullable;

/** A query, kept as a binary doc value, and indexed under terms of which a document must have one to match it. */
final class PercolatorField extends StructuredField implements Percolating {
    private static final StoredQueries QUERIES = ServiceLoader.load(
                    StoredQueries.class, PercolatorField.class.getClassLoader())
            .findFirst()
            .orElseThrow();
    private static final byte FORMAT = 1;

    /** The term of a query that must be tried on every document. */
    private static final BytesRef ALWAYS = new BytesRef();

    private static final int LONGEST_TERM = 256;

    /** No field of a user's has an empty part in its name. */
    private final String termsField = name() + "..terms";

    /** The hashes of all sets of required terms, by which most queries are ruled out without being built. */
    private final String hashesField = name() + "..hashes";

    PercolatorField(FieldSpec spec) {
        super(spec, false);
    }

    @Override
    void addWhole(Object json, List<IndexableField> document, Surroundings around) {
        if (each(json).isEmpty()) {
            return;
        }
        if (!(json instanceof Map)
                || document.stream().anyMatch(other -> other.name().equals(name()))) {
            throw Options.illegal("a document can hold one query in it, as an object");
        }
        List<Set<Term>> required = QUERIES.requiredTerms(json, around.mapping());
        emit(
                new BinaryDocValuesField(
                        name(),
                        new WireWriter()
                                .writeByte(FORMAT)
                                .writeBytes(Json.write(out -> out.writePOJO(json)))
                                .toBytes()),
                document);
        if (required.size() > 1) {
            WireWriter hashes = new WireWriter().writeByte(FORMAT).writeNumber(required.size());
            required.forEach(set -> {
                hashes.writeNumber(set.size());
                set.forEach(term -> hashes.writeInt(hash(term)));
            });
            document.add(new BinaryDocValuesField(hashesField, hashes.toBytes()));
        }
        (required.isEmpty()
                        ? Stream.of(ALWAYS)
                        : StoredQueries.rarest(required).stream().map(PercolatorField::encode))
                .forEach(term -> document.add(new Value.Exact(termsField, StringField.TYPE_NOT_STORED, term, null)));
    }

    /** A long term is cut, which can only make a query be tried more often. */
    private static BytesRef encode(Term term) {
        BytesRef joined = new WireWriter()
                .writeString(term.field())
                .writeBytes(term.bytes())
                .toBytes();
        return new BytesRef(joined.bytes, 0, Math.min(joined.length, LONGEST_TERM));
    }

    /** Lucene's own hash codes differ from one process to the next. */
    private static int hash(Term term) {
        return StringHelper.murmurhash3_x86_32(term.bytes(), term.field().hashCode());
    }

    private static WireReader open(BytesRef stored) {
        WireReader in = new WireReader(stored);
        if (in.readByte() != FORMAT) {
            throw new IllegalStateException("a later version wrote this stored query");
        }
        return in;
    }

    private static Object decode(BytesRef stored) {
        return Json.readObject(open(stored).readBytes());
    }

    private static boolean hasOneOfEach(BytesRef stored, IntHashSet present) {
        WireReader in = open(stored);
        boolean found = true;
        for (int sets = in.readIntNumber(); sets > 0 && found; sets--) {
            found = false;
            for (int terms = in.readIntNumber(); terms > 0; terms--) {
                found |= present.contains(in.readInt());
            }
        }
        return found;
    }

    @Override
    public Query whoseQuery(Collection<Term> terms, Predicate<Object> passes) {
        IntHashSet present = new IntHashSet();
        terms.forEach(term -> present.add(hash(term)));
        return new BooleanQuery.Builder()
                .add(
                        new TermInSetQuery(
                                termsField,
                                Stream.concat(Stream.of(ALWAYS), terms.stream().map(PercolatorField::encode))
                                        .toList()),
                        BooleanClause.Occur.FILTER)
                .add(
                        new ScanQuery("percolate(%s)".formatted(name()), segment -> {
                            BinaryDocValues queries = DocValues.getBinary(segment, name());
                            BinaryDocValues hashes = DocValues.getBinary(segment, hashesField);
                            return new ScanQuery.Scan(
                                    queries,
                                    () -> (!hashes.advanceExact(queries.docID())
                                                    || hasOneOfEach(hashes.binaryValue(), present))
                                            && MemoryAccount.temporarily(
                                                    () -> passes.test(decode(queries.binaryValue()))));
                        }),
                        BooleanClause.Occur.FILTER)
                .build();
    }

    @Override
    public @Nullable Object queryOf(LeafReader segment, int doc) throws IOException {
        BinaryDocValues queries = DocValues.getBinary(segment, name());
        return queries.advanceExact(doc) ? decode(queries.binaryValue()) : null;
    }
}
