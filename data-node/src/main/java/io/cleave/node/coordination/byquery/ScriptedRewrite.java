package io.cleave.node.coordination.byquery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.script.ContextScript;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.node.coordination.documents.Item;
import io.cleave.node.coordination.documents.ScriptedChange;
import io.cleave.node.coordination.search.Matches;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Write;
import java.util.Map;
import java.util.function.Function;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Lets a script change the item that a task has made of a match. It gives null for one that is to be left alone. */
public final class ScriptedRewrite implements Function<Matches.Match, @Nullable Item> {
    private final Script script;
    private final Function<Matches.Match, Item> plain;
    private final boolean copies;

    /** A task that {@code copies} may also send a document elsewhere. */
    public ScriptedRewrite(Script script, Function<Matches.Match, Item> plain, boolean copies) {
        this.script = script.checkedFor(ContextScript.class);
        this.plain = plain;
        this.copies = copies;
    }

    @Override
    public @Nullable Item apply(Matches.Match match) {
        Item item =
                MemoryAccount.<@Nullable Item, RuntimeException>temporarily(() -> changed(plain.apply(match), match));
        BytesRef source = item == null ? null : item.write().source();
        MemoryAccount.current().charge(source == null ? 0 : source.bytes.length);
        return item;
    }

    private @Nullable Item changed(Item item, Matches.Match match) {
        Write write = item.write();
        ScriptedChange change = new ScriptedChange(
                new ContextScript(script, true),
                "index",
                match.index(),
                new StoredDocument(match.document().id(), match.document().routing(), requireNonNull(write.source())),
                match.stamp().version());
        ScriptedChange.Operation operation = (copies ? change : change.inPlace()).operation();
        if (operation == ScriptedChange.Operation.NOTHING) {
            return null;
        }
        boolean deletes = operation == ScriptedChange.Operation.DELETE;
        Condition condition = change.hasChanged("_version")
                ? versioned(write.condition(), change.text("_version"))
                : write.condition();
        return item.redirected(
                deletes ? Item.Verb.DELETE : item.verb(),
                change.hasChanged("_index") ? requireNonNullElse(change.text("_index"), "") : item.index(),
                new Write(
                        change.text("_id"),
                        change.hasChanged("_routing") ? change.text("_routing") : write.routing(),
                        deletes ? null : change.source(),
                        deletes && condition instanceof Condition.Absent ? Condition.ALWAYS : condition));
    }

    /** Only an external version is the script's to choose. */
    private static Condition versioned(Condition condition, @Nullable String version) {
        if (!(condition instanceof Condition.ExternalVersion external)) {
            return condition;
        }
        return version == null
                ? Condition.ALWAYS
                : new Condition.ExternalVersion(
                        Options.of("ctx", Map.of("_version", version)).whole("_version", 0), external.mayEqual());
    }
}
