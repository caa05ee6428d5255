package io.cleave.node.rest.http;

/** A bean that serves a part of the API. */
public interface Endpoints {
    void addTo(Routes routes);
}
