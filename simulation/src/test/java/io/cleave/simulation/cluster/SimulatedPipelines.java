package io.cleave.simulation.cluster;

import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.model.definition.Remap;
import io.cleave.node.storage.index.Remapper;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.lucene.util.BytesRef;

/** Every pipeline adds a field that no mapping has yet, so that a remap must commit fields of its own. */
public final class SimulatedPipelines implements Remapper.Pipelines {
    private static final Pattern MARKS = Pattern.compile("\"piped-\\d+\":true,");

    @Override
    public Function<StoredDocument, BytesRef> compile(Remap.Pipeline pipeline, String collection) {
        return document -> new BytesRef("{\"%s\":true,".formatted(pipeline.id())
                + document.source().utf8ToString().substring(1));
    }

    public static Remap.Pipeline named(int number) {
        return new Remap.Pipeline("piped-" + number, Map.of());
    }

    /** A source as its writer sent it. */
    public static String unmarked(BytesRef source) {
        return MARKS.matcher(source.utf8ToString()).replaceAll("");
    }
}
