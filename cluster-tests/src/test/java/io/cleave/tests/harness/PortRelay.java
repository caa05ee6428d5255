package io.cleave.tests.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Passes connections on to a server that listens only on loopback. */
final class PortRelay implements AutoCloseable {
    private final ServerSocket listening;

    PortRelay(String address, String targetHost, int targetPort) throws IOException {
        listening = new ServerSocket(0, 50, InetAddress.getByName(address));
        Thread.startVirtualThread(() -> {
            while (!listening.isClosed()) {
                try {
                    Socket client = listening.accept();
                    Socket server = new Socket(targetHost, targetPort);
                    Thread.startVirtualThread(() -> pump(client, server));
                    Thread.startVirtualThread(() -> pump(server, client));
                } catch (IOException _) {
                    // It was closed, or the client will try again.
                }
            }
        });
    }

    int port() {
        return listening.getLocalPort();
    }

    private static void pump(Socket from, Socket to) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException _) {
            // One side has hung up, and now the other learns of it.
        }
    }

    @Override
    public void close() throws IOException {
        listening.close();
    }
}
