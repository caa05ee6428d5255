package io.cleave.node.http;

/** A bean that serves a part of the API. */
public interface Endpoints {
    void addTo(Routes routes);
}
