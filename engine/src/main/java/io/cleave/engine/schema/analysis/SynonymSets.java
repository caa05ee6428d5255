package io.cleave.engine.schema.analysis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cluster's sets of synonyms, as they are now. */
@FunctionalInterface
public interface SynonymSets {
    /** For a mapping that is only checked, and never searched. */
    SynonymSets NONE = _ -> null;

    /** A set's rules, or null if there is none. It is the very same list for as long as the set does not change. */
    @Nullable
    List<String> rulesOf(String set);
}
