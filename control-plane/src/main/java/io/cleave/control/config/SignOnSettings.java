package io.cleave.control.config;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code cleave.oidc.*} properties that the console's log-in needs, beyond those of every process.
 *
 * @param clientId empty if the console has no single sign-on
 * @param consoleUrl where browsers reach the console, which a process behind a proxy or a standby cannot tell
 * @param session how long the console goes by the groups that a user had at log-in
 */
@ConfigurationProperties("cleave.oidc")
public record SignOnSettings(
        @DefaultValue("") String issuer,
        @DefaultValue("") String clientId,
        @DefaultValue("") String clientSecret,
        @DefaultValue("") String consoleUrl,
        @DefaultValue({"profile", "email"}) List<String> scopes,
        @DefaultValue("8h") Duration session) {
    public SignOnSettings {
        consoleUrl = consoleUrl.replaceFirst("/$", "");
        if (!clientId.isEmpty() && (issuer.isEmpty() || !consoleUrl.matches("https?://[^/?#]+"))) {
            throw new IllegalArgumentException(
                    "With cleave.oidc.client-id, set cleave.oidc.issuer, and cleave.oidc.console-url to such as https://cleave.example");
        }
    }

    public boolean isOffered() {
        return !clientId.isEmpty();
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return "%s at %s".formatted(clientId, issuer);
    }
}
