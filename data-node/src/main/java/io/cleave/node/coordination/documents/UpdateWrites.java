package io.cleave.node.coordination.documents;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.script.ContextScript;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.scripts.StoredScripts;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Found;
import io.cleave.node.storage.document.Write;
import java.util.function.Supplier;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Makes the write that an update comes to, or null if it is to write nothing. */
record UpdateWrites(String collection, Topologies topologies) {
    @Nullable
    Write creation(Update update, StoredDocument upsert) {
        if (!update.scriptsUpsert()) {
            return new Write(upsert.id(), upsert.routing(), upsert.source(), Condition.ABSENT);
        }
        Write write = keeping(() -> scripted(update, "create", upsert, -1, Condition.ABSENT));
        return write == null || write.source() == null ? null : write;
    }

    @Nullable
    Write change(Update update, Found found, Condition unchanged) {
        StoredDocument document = found.document();
        return keeping(() -> {
            if (update.script() != null) {
                return scripted(update, "index", document, found.stamp().version(), unchanged);
            }
            BytesRef merged = update.applyTo(document.source());
            return merged == null ? null : new Write(document.id(), document.routing(), merged, unchanged);
        });
    }

    private @Nullable Write scripted(
            Update update, String operation, StoredDocument document, long version, Condition condition) {
        ContextScript script = new ContextScript(
                requireNonNull(update.script()).resolved(id -> StoredScripts.painless(topologies.current(), id)), true);
        ScriptedChange change = new ScriptedChange(script, operation, collection, document, version).inPlace();
        return switch (change.operation()) {
            case WRITE -> new Write(document.id(), document.routing(), change.source(), condition);
            case DELETE -> new Write(document.id(), document.routing(), null, condition);
            case NOTHING -> null;
        };
    }

    /** Of all that it takes to make a write, only its source stays charged. */
    private static @Nullable Write keeping(Supplier<@Nullable Write> maker) {
        Write write = MemoryAccount.<@Nullable Write, RuntimeException>temporarily(maker::get);
        MemoryAccount.current().charge(write == null || write.source() == null ? 0 : write.source().bytes.length);
        return write;
    }
}
