package io.cleave.tests.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Finds ports for the servers that tests start. */
public final class Ports {
    private Ports() {}

    /** The first of a run of free ports, below those that the system hands to clients. */
    public static int free(int count) {
        while (true) {
            int first = 10_000 + 100 * ThreadLocalRandom.current().nextInt(100);
            if (IntStream.range(first, first + count).allMatch(Ports::isFree)) {
                return first;
            }
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException _) {
            return false;
        }
    }
}
