package io.cleave.tests.wide;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Debian's rsyslogd, which follows a file and ships its lines through its Elasticsearch output. */
final class Rsyslog implements AutoCloseable {
    private final Path folder;
    private final Process process;

    /** The configuration is the one that docs/guides/log-shippers.md gives. */
    Rsyslog(Path folder, Api node, String index, String pipeline) throws IOException {
        this.folder = folder;
        Files.createFile(folder.resolve("lines.log"));
        Path configuration = Files.writeString(folder.resolve("rsyslog.conf"), """
                global(workDirectory="FOLDER")
                module(load="imfile")
                module(load="omelasticsearch")
                input(type="imfile" file="FOLDER/lines.log" tag="web" ruleset="ship")
                template(name="line" type="list" option.jsonf="on") {
                  property(outname="@timestamp" name="timereported" dateFormat="rfc3339" format="jsonf")
                  property(outname="message" name="msg" format="jsonf")
                }
                ruleset(name="ship") {
                  action(type="omelasticsearch" server="%s" serverport="%d" uid="admin" pwd="%s"
                         searchIndex="%s" searchType="" pipelineName="%s" template="line" bulkmode="on"
                         errorFile="FOLDER/refused.json" action.resumeRetryCount="-1" action.resumeInterval="1")
                }
                """.formatted(
                        node.address().getHost(), node.address().getPort(), Cluster.PASSWORD, index, pipeline)
                .replace("FOLDER", folder.toString()));
        ProcessBuilder builder = new ProcessBuilder(
                        "/usr/sbin/rsyslogd",
                        "-n",
                        "-f",
                        configuration.toString(),
                        "-i",
                        folder.resolve("pid").toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output").toFile());
        builder.environment().put("no_proxy", "*");
        process = builder.start();
    }

    void log(List<String> lines) throws IOException {
        Files.write(folder.resolve("lines.log"), lines, StandardOpenOption.APPEND);
    }

    /** What it has printed, and what the cluster refused. */
    String complaints() throws IOException {
        Path refused = folder.resolve("refused.json");
        return Files.readString(folder.resolve("output")) + (Files.exists(refused) ? Files.readString(refused) : "");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
