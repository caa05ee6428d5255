package io.cleave.node.storage.document;

import io.cleave.engine.schema.format.Stamp;

/** What must be true of a document for a write to it to go ahead. */
public sealed interface Condition {
    Condition ALWAYS = new Always();
    Condition ABSENT = new Absent();

    record Always() implements Condition {}

    /** {@code op_type=create}. */
    record Absent() implements Condition {}

    /** {@code if_seq_no} and {@code if_primary_term}. */
    record Unchanged(long seqNo, long term) implements Condition {}

    /**
     * For a source made from one that was read. A remap keeps a document's numbers although its pipeline may change the
     * source, so this fails as a concurrent edit in any other generation of shards.
     */
    record AsRead(Unchanged unchanged, int generation) implements Condition {}

    /** {@code version_type=external}, or {@code external_gte}: the write sets the version, which must not fall. */
    record ExternalVersion(long version, boolean mayEqual) implements Condition {}

    /**
     * For a write that was allowed for what the document held. It fails as a concurrent edit if that has changed.
     *
     * @param seqNo of the document as it was checked, or {@link #NO_DOCUMENT}
     */
    record AsChecked(long seqNo, Condition then) implements Condition {
        public static final long NO_DOCUMENT = -1;
    }

    /**
     * A leader's write, which a follower takes with its numbers unless it has a later one.
     *
     * @param run of the follower that sends it
     * @param replacesAny for what the leader holds now, which is right whatever the follower has
     */
    record Followed(long run, Stamp stamp, boolean replacesAny) implements Condition {}
}
