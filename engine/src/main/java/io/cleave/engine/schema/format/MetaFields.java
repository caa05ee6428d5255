package io.cleave.engine.schema.format;

/** The Lucene fields that a core adds to what the mapping makes of a document. */
public final class MetaFields {
    /** The term of {@link Key}, on nested documents too, so that one delete removes a whole block. */
    public static final String KEY = "_id";
    /** The routing hash, a numeric doc value on nested documents too, so that a block stays whole in a reshard. */
    public static final String HASH = "_hash";
    /** A numeric doc value that only root documents have, as are {@link #VERSION} and {@link #TERM}. */
    public static final String SEQ_NO = "_seq_no";

    public static final String VERSION = "_version";
    public static final String TERM = "_primary_term";
    /** The one stored field: a {@link StoredDocument}. */
    public static final String STORED = "_source";

    private MetaFields() {}
}
