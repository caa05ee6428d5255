package io.cleave.model.load;

public record Tenant(String collectionId, String routing) {}
