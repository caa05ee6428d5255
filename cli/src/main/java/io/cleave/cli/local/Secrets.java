package io.cleave.cli.local;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;

/** The admin's password and the cluster secret. They reach a process through its environment, never its arguments. */
final class Secrets {
    static final String PASSWORD_FILE = "password";
    static final String CURL_FILE = "curl.conf";

    private static final String PASSWORD_VARIABLE = "CLEAVE_PASSWORD";
    private static final String SECRET_VARIABLE = "CLEAVE_CLUSTER_SECRET";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final String password;
    private final String clusterSecret;

    private Secrets(String password, String clusterSecret) {
        this.password = password;
        this.clusterSecret = clusterSecret;
    }

    /** Takes each from the environment, or else from the folder, or else makes it; and keeps it in the folder. */
    static Secrets establish(ClusterFolder folder, Layout layout, boolean running) throws IOException {
        Secrets secrets = new Secrets(
                establish(folder, PASSWORD_FILE, PASSWORD_VARIABLE, running),
                establish(folder, "cluster-secret", SECRET_VARIABLE, running));
        folder.write(
                CURL_FILE,
                curlOption("user", "admin:" + secrets.password)
                        + (layout.usesTls()
                                ? curlOption(
                                        "cacert",
                                        folder.path()
                                                .resolve(Certificates.CERTIFICATE_FILE)
                                                .toString())
                                : ""));
        return secrets;
    }

    private static String curlOption(String name, String value) {
        return "%s = \"%s\"\n".formatted(name, value.replace("\\", "\\\\").replace("\"", "\\\""));
    }

    private static String establish(ClusterFolder folder, String file, String variable, boolean running)
            throws IOException {
        Optional<String> kept = folder.read(file);
        String secret = Optional.ofNullable(System.getenv(variable))
                .filter(given -> !given.isBlank())
                .or(() -> kept)
                .orElseGet(Secrets::random);
        if (secret.chars().anyMatch(Character::isISOControl)) {
            throw new CommandException("the %s must not hold a line break or other control character".formatted(file));
        }
        if (!kept.equals(Optional.of(secret))) {
            if (running) {
                throw new CommandException("the cluster in %s runs with another %s; stop it first with ./cleave down"
                        .formatted(folder.path(), variable));
            }
            folder.write(file, secret);
        }
        return secret;
    }

    private static String random() {
        byte[] bytes = new byte[16];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    Map<String, String> environment() {
        return Map.of(PASSWORD_VARIABLE, password, SECRET_VARIABLE, clusterSecret);
    }

    String authorization() {
        return "Basic " + Base64.getEncoder().encodeToString(("admin:" + password).getBytes(StandardCharsets.UTF_8));
    }
}
