package io.cleave.model.access;

import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/**
 * The {@code cleave.oidc.*} properties that every process reads.
 *
 * @param audience what a token for the API must be meant for; empty if the API takes none
 * @param groupsClaim a claim's name, or else a path with dots
 */
public record OpenIdSettings(String issuer, String audience, String userClaim, String groupsClaim) {
    public static final String PREFIX = "cleave.oidc.";

    private static final Pattern SECURE = Pattern.compile(
            "https://[^/@?#\\s]+(/\\S*)?|http://(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?(/\\S*)?");

    /** The function takes a property's name and its default. */
    public static OpenIdSettings read(BinaryOperator<String> properties) {
        return new OpenIdSettings(
                properties.apply(PREFIX + "issuer", ""),
                properties.apply(PREFIX + "audience", ""),
                properties.apply(PREFIX + "user-claim", "sub"),
                properties.apply(PREFIX + "groups-claim", "groups"));
    }

    public OpenIdSettings {
        if (issuer.isEmpty() ? !audience.isEmpty() : !isSecure(issuer)) {
            throw new IllegalArgumentException(
                    "Set %sissuer to the provider's URL, which has https unless it is on loopback".formatted(PREFIX));
        }
    }

    /** Whoever could change what comes from the provider could be any user. */
    static boolean isSecure(String url) {
        return SECURE.matcher(url).matches();
    }
}
