package io.cleave.engine.support.memory;

/** The most bytes that each use may take. Most charges are above what is really allocated, and the rest of the heap is spare. */
public final class Heap {
    public static final long BYTES = Runtime.getRuntime().maxMemory();

    /** All requests in flight, with their answers until those are sent. Small ones have an eighth as much again. */
    public static final long REQUESTS = BYTES / 8 * 3;

    public static final long ONE_REQUEST = BYTES / 4;
    /** The body of one request, also once it is unzipped. */
    public static final long BODY = Math.min(100 << 20, BYTES / 8);
    /** Parsing and indexing one document. */
    public static final long ONE_DOCUMENT = BYTES / 5;
    /** Documents that take no more than this are indexed on every processor at once, without being measured. */
    public static final long ORDINARY_DOCUMENT =
            Math.max(4 << 20, BYTES / 32 / Runtime.getRuntime().availableProcessors());
    /** A larger bulk is written in parts of this size, one after another. Each is copied several times on its way to the replicas. */
    public static final long WRITE_BATCH = Math.min(32 << 20, BYTES / 64);
    /** What Lucene has indexed and not yet flushed. */
    public static final long INDEXING_BUFFERS = BYTES / 10;

    /** The same for the cores that a remap builds. */
    public static final long REMAP_BUFFERS = BYTES / 20;
    /** The graph of vectors that one merge builds. Those of all merges may take twice as much. */
    public static final long MERGED_GRAPH = BYTES / 8;
    /** The sources that wait for a refresh. */
    public static final long UNREFRESHED = BYTES / 16;
    /** Open scrolls and points in time. */
    public static final long CURSORS = BYTES / 16;

    /** The results of tasks that have ended. */
    public static final long TASK_RESULTS = BYTES / 128;

    /** Above this, the fields of open segments make cores merge harder. */
    public static final long SEGMENTS_WHEN_CROWDED = BYTES / 12;
    /** Above this, wide collections take no writes and no core is built. */
    public static final long SEGMENTS = BYTES / 6;

    public static final long RECENT_TOPOLOGIES = BYTES / 64;
    public static final long COMPILED_SCRIPTS = BYTES / 32;
    public static final long CACHED_FILTERS = BYTES / 20;

    /** The statistics of whole collections that a coordinator keeps, by term. */
    public static final long TERM_STATISTICS = BYTES / 64;

    public static final long DECODED_VALUES = BYTES / 16;

    /** The terms of text fields that are sorted or aggregated on. */
    public static final long FIELDDATA = BYTES / 32;

    private Heap() {}
}
