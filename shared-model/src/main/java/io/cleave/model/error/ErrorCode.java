package io.cleave.model.error;

import java.util.Locale;

/** Why a request failed. The constant's name, in lower case and with "_exception", is the Elasticsearch error type. */
public enum ErrorCode {
    ILLEGAL_ARGUMENT(400),
    ACTION_REQUEST_VALIDATION(400),
    X_CONTENT_PARSE(400),
    PARSE(400),
    PARSING(400),
    DOCUMENT_PARSING(400),
    DOCUMENT_SOURCE_MISSING(400),
    MAPPER_PARSING(400),
    SEARCH_CONTEXT_MISSING(404),
    SEARCH_TIMEOUT(429),
    /** No shard answered a search that allowed a partial answer. */
    SEARCH_PHASE_EXECUTION(503),
    TASK_CANCELLED(400),
    NO_SUCH_REMOTE_CLUSTER(404),
    /** A remote cluster could not be reached, did not answer in time, or shares no protocol version with this one. */
    CONNECT_TRANSPORT(503),
    CIRCUIT_BREAKING(429),
    TOO_MANY_BUCKETS(400),
    QUERY_SHARD(400),
    SCRIPT(400),
    STRICT_DYNAMIC_MAPPING(400),
    INVALID_INDEX_NAME(400),
    INDEX_CLOSED(400),
    ROUTING_MISSING(400),
    INVALID_INDEX_TEMPLATE(400),
    INVALID_ALIAS_NAME(400),
    INVALID_SNAPSHOT_NAME(400),
    SNAPSHOT_IN_PROGRESS(400),
    RESOURCE_ALREADY_EXISTS(400),
    SECURITY(401),
    FORBIDDEN(403),
    CLUSTER_BLOCK(403),
    INDEX_NOT_FOUND(404),
    RESOURCE_NOT_FOUND(404),
    INDEX_TEMPLATE_MISSING(404),
    DOCUMENT_MISSING(404),
    ALIASES_NOT_FOUND(404),
    REPOSITORY_MISSING(404),
    SNAPSHOT_MISSING(404),
    METHOD_NOT_ALLOWED(405),
    MEDIA_TYPE_HEADER(406),
    VERSION_CONFLICT_ENGINE(409),
    /** The value that an edit was based on has changed since. */
    CONCURRENT_EDIT(409),
    CONTENT_TOO_LONG(413),
    DISK_FULL(429),
    ES_REJECTED_EXECUTION(429),
    TIMEOUT(429),
    INTERNAL(500),
    CORRUPT_INDEX(500),
    REPOSITORY(500),
    SNAPSHOT(500),
    SNAPSHOT_RESTORE(500),
    CONCURRENT_SNAPSHOT_EXECUTION(503),
    /** The core does not have the role that the sender's topology gave it, or not yet. The sender routes again. */
    UNAVAILABLE_SHARDS(503),
    /** A node did not answer, so the request may or may not have been carried out. */
    NODE_NOT_CONNECTED(503),
    /** The same, and its connection broke while it had the request. */
    NODE_DISCONNECTED(503),
    /** The database lacks a topology that the calling node holds. */
    DATABASE_BEHIND(503),
    CONTROL_PLANE_UNAVAILABLE(503);

    private final int status;

    ErrorCode(int status) {
        this.status = status;
    }

    public int status() {
        return status;
    }

    public String type() {
        return name().toLowerCase(Locale.ROOT) + "_exception";
    }

    /** Whether the same request may succeed on another copy, or on this one in a moment. */
    public boolean callsForRerouting() {
        return this == UNAVAILABLE_SHARDS || this == NODE_NOT_CONNECTED || this == NODE_DISCONNECTED;
    }
}
