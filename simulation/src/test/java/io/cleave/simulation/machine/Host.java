package io.cleave.simulation.machine;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One run of one process, from its start to its death. */
public final class Host {
    private final String name;
    private final Thread.Builder threads;
    private final List<Runnable> onResume = new ArrayList<>();
    private final Set<Runnable> onDeath = new LinkedHashSet<>();
    private int pauses;
    private boolean dead;

    public Host(String name, Scheduler scheduler) {
        this.name = name;
        threads = VirtualThreads.runBy(step -> scheduler.submit(this, step)).name(name);
    }

    public String name() {
        return name;
    }

    public Thread start(Runnable work) {
        return threads.start(work);
    }

    /** Runs the work here. If this host dies first, the answer is what {@code lost} gives. */
    public <T> CompletableFuture<T> run(Callable<T> work, Supplier<RuntimeException> lost) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        Runnable abandon = () -> answer.completeExceptionally(lost.get());
        if (dead) {
            abandon.run();
            return answer;
        }
        onDeath.add(abandon);
        start(() -> {
            try {
                answer.complete(work.call());
            } catch (Exception failure) {
                answer.completeExceptionally(failure);
            }
            onDeath.remove(abandon);
        });
        return answer;
    }

    /** Its threads stay wherever they are, for ever. */
    public void kill() {
        dead = true;
        List.copyOf(onDeath).forEach(Runnable::run);
        onDeath.clear();
    }

    public boolean isDead() {
        return dead;
    }

    public void pause() {
        pauses++;
    }

    public void resume() {
        if (--pauses == 0) {
            onResume.forEach(Runnable::run);
            onResume.clear();
        }
    }

    boolean isPaused() {
        return pauses > 0;
    }

    void whenResumed(Runnable action) {
        onResume.add(action);
    }
}
