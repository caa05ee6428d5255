package io.cleave.node.coordination.remote;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.TimeValue;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The cluster settings that begin with {@code cluster.remote.}, and the entry that holds the remotes' credentials. */
@Component
public final class RemoteSettings {
    public static final String PREFIX = "cluster.remote.";
    public static final String CREDENTIALS_ENTRY = "remote-credentials";

    private static final String OLDER_PREFIX = "search.remote.";
    private static final String CONNECTIONS = PREFIX + "connections_per_cluster";
    private static final String ATTRIBUTE = PREFIX + "node.attr";
    private static final String CONNECT = PREFIX + "connect";
    private static final Pattern OF_A_REMOTE = Pattern.compile(Pattern.quote(PREFIX) + "([^.]+)\\.(.+)");
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");
    private static final int MAX_SEEDS = 32;

    private final CredentialCipher credentialCipher;
    private final boolean connects;
    private final Map<String, Object> ownDefaults = new HashMap<>();

    RemoteSettings(CredentialCipher credentialCipher, Environment node) {
        this.credentialCipher = credentialCipher;
        Function<String, @Nullable String> own = name -> {
            String value = node.getProperty(name.replace('_', '-'));
            return value != null
                    ? value
                    : node.getProperty(name.replace(PREFIX, OLDER_PREFIX).replace('_', '-'));
        };
        Stream.of(CONNECTIONS, ATTRIBUTE, CONNECT)
                .forEach(name -> ownDefaults.compute(name, (_, _) -> own.apply(name)));
        connects = options(ownDefaults).flag(CONNECT, true);
        ownDefaults.remove(CONNECT);
    }

    /** False on a node that opens no connection to any remote. */
    boolean connects() {
        return connects;
    }

    /** The name that a setting is stored under. */
    public static String canonical(String setting) {
        return setting.startsWith(OLDER_PREFIX) ? PREFIX + setting.substring(OLDER_PREFIX.length()) : setting;
    }

    /** Whether a setting's value must never be stored, shown or logged as it was given. */
    public static boolean isSecret(String setting) {
        return canonical(setting).startsWith(PREFIX) && setting.endsWith(".credentials");
    }

    /** The remote that a setting belongs to, if it belongs to one. */
    public static @Nullable String remoteOf(String setting) {
        Matcher own = OF_A_REMOTE.matcher(setting);
        return !setting.equals(ATTRIBUTE) && own.matches() ? own.group(1) : null;
    }

    public static boolean hasSeeds(Map<String, Object> settings, String remote) {
        return !options(settings).strings(PREFIX + remote + ".seeds").isEmpty();
    }

    /** Encrypts the value of a secret setting, so that it opens only for the remote that the setting names. */
    public String seal(String setting, Object value) {
        String remote = remoteOf(setting);
        if (remote == null
                || !setting.equals(PREFIX + remote + ".credentials")
                || !(value instanceof String credentials)
                || credentials.indexOf(':') < 1) {
            throw Errors.illegalArgument(
                    "[%s] must be %sNAME.credentials, with user:password as its value".formatted(setting, PREFIX));
        }
        return credentialCipher.seal(remote, credentials);
    }

    SortedMap<String, Remote> in(Topology topology) {
        return read(Entries.clusterSettings(topology), topology.entries().getOrDefault(CREDENTIALS_ENTRY, Map.of()));
    }

    /** The remotes that these settings make. It refuses by name a setting that is unknown, faulty or without seeds. */
    public SortedMap<String, Remote> read(Map<String, Object> settings, Map<String, Object> credentials) {
        Map<String, Object> own = new TreeMap<>(ownDefaults);
        own.putAll(settings);
        own.keySet().removeIf(setting -> !setting.startsWith(PREFIX));
        if (own.containsKey(CONNECT)) {
            throw Errors.illegalArgument("[%s] is a property of one node, given when it starts".formatted(CONNECT));
        }
        Options options = options(own);
        int connections = options.integer(CONNECTIONS, 3, 1, 1000);
        String attribute = options.string(ATTRIBUTE);
        SortedMap<String, Remote> remotes = new TreeMap<>();
        Stream.concat(
                        own.keySet().stream().flatMap(name -> Stream.ofNullable(remoteOf(name))),
                        credentials.keySet().stream())
                .distinct()
                .forEach(name ->
                        remotes.put(name, read(name, options, connections, attribute, (String) credentials.get(name))));
        options.done();
        return remotes;
    }

    private static Remote read(
            String name, Options options, int connections, @Nullable String attribute, @Nullable String credentials) {
        if (!NAME.matcher(name).matches()) {
            throw Errors.illegalArgument(
                    "the name of a remote is up to 64 letters, digits, '_' and '-', and [%s] is not".formatted(name));
        }
        String prefix = PREFIX + name + ".";
        List<URI> seeds = options.strings(prefix + "seeds").stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(seed -> Remote.address(seed.strip(), prefix + "seeds"))
                .distinct()
                .toList();
        if (seeds.isEmpty()
                || seeds.size() > MAX_SEEDS
                || seeds.stream().map(URI::getScheme).distinct().count() > 1) {
            throw Errors.illegalArgument(
                    "the remote [%s] needs 1 to %d addresses in [%sseeds], all with TLS or all without"
                            .formatted(name, MAX_SEEDS, prefix));
        }
        Duration timeout = TimeValue.parse(options.string(prefix + "timeout", "30s"), prefix + "timeout");
        if (!timeout.isPositive()) {
            throw Errors.illegalArgument("[%stimeout] must be above zero".formatted(prefix));
        }
        options.oneOf(prefix + "mode", "sniff");
        return new Remote(
                name,
                seeds,
                options.flag(prefix + "skip_unavailable", false),
                timeout,
                options.integer(prefix + "node_connections", connections, 1, 1000),
                attribute,
                credentials);
    }

    private static Options options(Map<String, Object> settings) {
        return new Options("cluster settings", settings, ErrorCode.ILLEGAL_ARGUMENT);
    }
}
