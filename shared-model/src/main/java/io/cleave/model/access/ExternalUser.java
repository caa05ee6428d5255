package io.cleave.model.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Someone for whom the OpenID provider has vouched. Nothing is stored of such a user.
 *
 * @param name starts with {@link #PREFIX}, which no stored user's name can, so the two never share tasks, cursors or limits
 * @param expiration in epoch milliseconds
 */
public record ExternalUser(String name, Set<String> groups, long expiration) {
    public static final String PREFIX = "oidc:";

    static final String TICKETS = "external/";

    /** It holds all that is known of the user, so it must stay in a session or be signed. */
    public String ticket() {
        return Stream.concat(Stream.of(name), groups.stream().sorted())
                .map(text -> Base64.getUrlEncoder().encodeToString(text.getBytes(UTF_8)))
                .collect(Collectors.joining("/", TICKETS + expiration + "/", ""));
    }

    static ExternalUser ofTicket(String ticket) {
        String[] parts = ticket.split("/", -1);
        List<String> texts = Stream.of(parts)
                .skip(2)
                .map(part -> new String(Base64.getUrlDecoder().decode(part), UTF_8))
                .toList();
        return new ExternalUser(texts.getFirst(), Set.copyOf(texts.subList(1, texts.size())), Long.parseLong(parts[1]));
    }
}
