package io.cleave.node.rest.http;

/** The HTTP methods that the API uses. */
public enum Method {
    GET,
    HEAD,
    POST,
    PUT,
    DELETE
}
