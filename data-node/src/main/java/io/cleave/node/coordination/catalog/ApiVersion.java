package io.cleave.node.coordination.catalog;

/** The release of Elasticsearch whose API this is. Clients choose their behaviour by it. */
public final class ApiVersion {
    public static final String NUMBER = "9.0.0";
    /** The same, as an index's settings give it. */
    static final String ID = "9000000";

    private ApiVersion() {}
}
