package io.cleave.node.coordination.documents;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.MemoryDocuments;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Found;
import io.cleave.node.storage.document.Write;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.jspecify.annotations.Nullable;

/** The filters of the aliases through which a caller may write, when they may not write to the collection itself. */
record Confinement(Mapping mapping, String collection, List<Map<String, Object>> filters) {
    /** Whether one of the filters matches the document, which is indexed in memory to find out. */
    boolean covers(StoredDocument document) {
        return MemoryAccount.temporarily(() -> {
            try {
                Mapping mapping = mappingFor(document);
                QueryContext context = new QueryContext(mapping, collection, System.currentTimeMillis());
                context.restrictTo(filters);
                // What the mapping refuses matches no filter, and the primary says what is wrong with it.
                return !new MemoryDocuments(mapping, List.of(document), true)
                        .scores(context.confine(MatchAllDocsQuery.INSTANCE))
                        .isEmpty();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }

    /** With the fields that the document adds, since a filter may name one that no document has had yet. */
    private Mapping mappingFor(StoredDocument document) {
        try {
            return mapping.extendedFor(document.source());
        } catch (CleaveException failure) {
            if (failure.code().status() != ErrorCode.DOCUMENT_PARSING.status()) {
                throw failure;
            }
            return mapping;
        }
    }

    /** Refuses to touch a document that lies outside. */
    void requireCovered(@Nullable Found existing) {
        if (existing != null && !covers(existing.document())) {
            throw refusal(existing.document().id(), "lies");
        }
    }

    /** The write, on the condition that the document is still the one that was checked. A delete has no source to check. */
    Write admit(Write write, @Nullable Found existing) {
        String id = requireNonNullElse(write.id(), "");
        if (write.source() != null && !covers(new StoredDocument(id, write.routing(), write.source()))) {
            throw refusal(id, "would lie");
        }
        long seqNo = existing == null
                ? Condition.AsChecked.NO_DOCUMENT
                : existing.stamp().seqNo();
        return new Write(
                write.id(), write.routing(), write.source(), new Condition.AsChecked(seqNo, write.condition()));
    }

    private static CleaveException refusal(String id, String verb) {
        return Caller.current().forbidden("the document [%s] %s outside the alias's filter".formatted(id, verb));
    }
}
