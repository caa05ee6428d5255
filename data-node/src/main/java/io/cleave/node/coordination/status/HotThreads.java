package io.cleave.node.coordination.status;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.wire.Codec;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.cluster.transport.Transport;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.springframework.stereotype.Component;

/** Finds the threads of a node that use the most CPU, and what they are running. */
@Component
public final class HotThreads {
    private static final Action<Question, String> ACTION =
            new Action<>("status/hot-threads", JsonCodec.of(Question.class), Codec.STRING);
    private static final Pattern THREAD = Pattern.compile("(?ms)^\"([^\n]*)\" #(\\d+) (.*?)^$");
    private static final Pattern FRAME = Pattern.compile("(?m)^\\s+at (.*)$");
    private final NodeSurvey survey;
    /** Each snapshot stops every thread for a moment. */
    private final Semaphore turn = new Semaphore(1);

    /** So many snapshots of the stacks are taken over the interval. */
    public record Question(int threads, long intervalMillis, int snapshots, boolean ignoreIdle) {}

    HotThreads(Transport transport, NodeSurvey survey) {
        this.survey = survey;
        transport.serve(ACTION, (question, _) -> {
            if (!turn.tryAcquire()) {
                throw new CleaveException(
                        ErrorCode.ES_REJECTED_EXECUTION,
                        "a node looks for one request's hot threads at a time; try again");
            }
            try {
                return sample(question);
            } finally {
                turn.release();
            }
        });
    }

    /** A report from each node that answers. */
    public Map<String, String> of(Collection<String> nodes, Question question) {
        return survey.ask(nodes, ACTION, question, Duration.ofMillis(2 * question.intervalMillis));
    }

    static String sample(Question question) {
        Map<Long, Long> before = cpuNanos();
        long start = System.nanoTime();
        Map<Long, String> names = new HashMap<>();
        Map<Long, Map<List<String>, Integer>> stacks = new HashMap<>();
        for (int snapshot = 0; snapshot < question.snapshots; snapshot++) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(question.intervalMillis) / question.snapshots);
            THREAD.matcher(dump()).results().forEach(thread -> {
                long id = Long.parseLong(thread.group(2));
                names.put(id, thread.group(1));
                stacks.computeIfAbsent(id, _ -> new HashMap<>())
                        .merge(
                                FRAME.matcher(thread.group(3))
                                        .results()
                                        .map(frame -> frame.group(1).intern())
                                        .toList(),
                                1,
                                Integer::sum);
            });
        }
        Map<Long, Long> used = cpuNanos();
        double elapsed = (double) (System.nanoTime() - start);
        used.replaceAll((id, nanos) -> nanos - before.getOrDefault(id, 0L));
        StringBuilder report = new StringBuilder();
        used.entrySet().stream()
                .filter(thread ->
                        stacks.containsKey(thread.getKey()) && (thread.getValue() > 0 || !question.ignoreIdle))
                .sorted(Map.Entry.<Long, Long>comparingByValue().reversed())
                .limit(question.threads)
                .forEach(thread -> {
                    double nanos = thread.getValue().doubleValue();
                    report.append(String.format(
                            Locale.ROOT,
                            "\n   %4.1f%% (%.1fms out of %.0fms) cpu usage by thread '%s'\n",
                            100 * nanos / elapsed,
                            nanos / 1e6,
                            elapsed / 1e6,
                            names.get(thread.getKey())));
                    requireNonNull(stacks.get(thread.getKey())).entrySet().stream()
                            .sorted(Map.Entry.<List<String>, Integer>comparingByValue()
                                    .reversed())
                            .forEach(stack -> {
                                report.append("     %d/%d snapshots sharing following %d elements\n"
                                        .formatted(
                                                stack.getValue(),
                                                question.snapshots,
                                                stack.getKey().size()));
                                stack.getKey()
                                        .forEach(frame -> report.append("       ")
                                                .append(frame)
                                                .append('\n'));
                            });
                });
        return report.toString();
    }

    private static Map<Long, Long> cpuNanos() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Map<Long, Long> nanos = new HashMap<>();
        for (long id : threads.getAllThreadIds()) {
            nanos.put(id, Math.max(0, threads.getThreadCpuTime(id)));
        }
        return nanos;
    }

    /** Unlike a thread's own stack trace, this one goes on into the virtual thread that it carries, where requests run. */
    private static String dump() {
        try {
            return (String) ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "threadPrint",
                            new Object[] {new String[0]},
                            new String[] {String[].class.getName()});
        } catch (JMException failure) {
            throw CleaveException.of(failure);
        }
    }
}
