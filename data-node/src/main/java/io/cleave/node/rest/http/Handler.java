package io.cleave.node.rest.http;

/** Serves one route. Both steps run on the request's virtual thread, and answer a failure by throwing it. */
@FunctionalInterface
public interface Handler {
    /** Reads the parameters and takes the body. It must change nothing, for the request may still be refused. */
    Work prepare(Request request);

    /** Carries out a request that was understood in full. */
    @FunctionalInterface
    interface Work {
        Response run();
    }
}
