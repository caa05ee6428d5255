package io.cleave.simulation.machine;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.Executor;

/** The few things that a scheduler needs of virtual threads, and that the JDK keeps to itself. */
final class VirtualThreads {
    private static final Constructor<?> BUILDER;
    private static final Method UNBLOCK;

    static {
        try {
            BUILDER = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                    .getDeclaredConstructor(Executor.class);
            UNBLOCK = Class.forName("java.lang.VirtualThread").getDeclaredMethod("unblock");
            AccessibleObject.setAccessible(new AccessibleObject[] {BUILDER, UNBLOCK}, true);
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError("this JDK's virtual threads are not as expected", failure);
        }
    }

    private static Field threadOfStep;

    private VirtualThreads() {}

    /** Its threads, and all that those start, hand each of their steps to the executor. */
    static Thread.Builder runBy(Executor steps) {
        try {
            return (Thread.Builder) BUILDER.newInstance(steps);
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError("cannot make a thread", failure);
        }
    }

    static Thread threadOf(Runnable step) {
        try {
            if (threadOfStep == null) {
                threadOfStep = step.getClass().getDeclaredFields()[0];
                threadOfStep.setAccessible(true);
            }
            return (Thread) threadOfStep.get(step);
        } catch (IllegalAccessException failure) {
            throw new LinkageError("cannot find a step's thread", failure);
        }
    }

    /** Lets a thread that waits for a monitor try again. */
    static void unblock(Thread thread) {
        try {
            UNBLOCK.invoke(thread);
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError("cannot unblock a thread", failure);
        }
    }
}
