package io.cleave.cli.local;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.commons.io.file.PathUtils;

/** The self-signed certificate of a local cluster, and trust in the certificates of a file. */
public final class Certificates {
    static final String CERTIFICATE_FILE = "tls.crt";

    private static final String KEY_FILE = "tls.key";
    private static final String ALIAS = "cleave";

    private Certificates() {}

    /** Makes the folder's certificate, unless it has one. The JDK can sign one only through its keytool. */
    static void establish(ClusterFolder folder) throws IOException, InterruptedException {
        if (folder.read(CERTIFICATE_FILE).isPresent()) {
            return;
        }
        Path file = Files.createTempDirectory(folder.path(), "tls").resolve("store.p12");
        try {
            Process keytool = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "keytool")
                                    .toString(),
                            "-genkeypair",
                            "-keyalg",
                            "EC",
                            "-alias",
                            ALIAS,
                            "-dname",
                            "CN=" + ALIAS,
                            "-validity",
                            "3650",
                            "-ext",
                            "san=dns:localhost,ip:" + Program.HOST,
                            "-keystore",
                            file.toString(),
                            "-storepass",
                            ALIAS)
                    .redirectErrorStream(true)
                    .start();
            String said = keytool.inputReader().readAllAsString();
            if (keytool.waitFor() != 0) {
                throw new CommandException("keytool could not make a certificate: " + said);
            }
            KeyStore store = KeyStore.getInstance(file.toFile(), ALIAS.toCharArray());
            folder.write(
                    KEY_FILE,
                    pem("PRIVATE KEY", store.getKey(ALIAS, ALIAS.toCharArray()).getEncoded()));
            folder.write(
                    CERTIFICATE_FILE,
                    pem("CERTIFICATE", store.getCertificate(ALIAS).getEncoded()));
        } catch (GeneralSecurityException failure) {
            throw new CommandException("the new certificate cannot be read: " + failure.getMessage());
        } finally {
            PathUtils.deleteDirectory(file.getParent());
        }
    }

    private static String pem(String kind, byte[] content) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(content), kind);
    }

    /** The options with which a process of the cluster in this folder uses it. */
    static List<String> options(Path cluster) {
        String bundle = "-Dspring.ssl.bundle.pem.cleave.";
        return List.of(
                "-Dserver.ssl.bundle=cleave",
                bundle + "keystore.certificate=" + cluster.resolve(CERTIFICATE_FILE),
                bundle + "keystore.private-key=" + cluster.resolve(KEY_FILE),
                bundle + "truststore.certificate=" + cluster.resolve(CERTIFICATE_FILE));
    }

    public static SSLContext trusting(Path file) throws IOException {
        try (InputStream pem = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException failure) {
            throw new CommandException("%s holds no PEM certificate: %s".formatted(file, failure.getMessage()));
        }
    }
}
