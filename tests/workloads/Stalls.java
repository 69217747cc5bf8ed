import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Threads in known states. Scenes answer with the nanoseconds that they measured. */
public final class Stalls {
    private static final int MILLIS = 600;
    private static final InetAddress HERE = InetAddress.getLoopbackAddress();
    private static volatile long sink;

    private Stalls() {}

    public static void main(String[] args) throws Exception {
        Script.serve(Stalls.class);
    }

    static void doze() throws InterruptedException {
        Thread.sleep(MILLIS);
    }

    static void pause() throws InterruptedException {
        Object nothing = new Object();
        synchronized (nothing) {
            nothing.wait(MILLIS);
        }
    }

    static void listen(ServerSocket server, int millis) throws IOException {
        server.setSoTimeout(millis);
        try {
            server.accept().close();
        } catch (SocketTimeoutException expected) {
            sink++;
        }
    }

    static void compute() {
        sink += Script.spin(MILLIS);
    }

    static void enter(Object gate) {
        synchronized (gate) {
            sink++;
        }
    }

    /** Answers "NAME=NANOSECONDS" for a thread in each state. */
    static String states() throws Exception {
        StringBuffer answer = new StringBuffer();
        List<Thread> threads = new ArrayList<>();
        Object gate = new Object();
        try (ServerSocket server = new ServerSocket(0, 1, HERE)) {
            listen(server, 1);
            String[] names = {"sleeper", "waiter", "listener", "worker", "latecomer"};
            Script.Task[] tasks = {
                Stalls::doze, Stalls::pause, () -> listen(server, MILLIS), Stalls::compute,
                () -> enter(gate)
            };
            synchronized (gate) {
                for (int i = 0; i < names.length; i++) {
                    String label = names[i] + "=";
                    Script.Task task = tasks[i];
                    threads.add(Script.start(names[i], () -> {
                        long nanos = Script.time(task);
                        answer.append(new StringBuilder(label).append(nanos).append(' '));
                    }));
                }
                Thread.sleep(MILLIS);
            }
            for (Thread thread : threads) {
                thread.join();
            }
        }
        return answer.toString();
    }

    /** Works and waits in turns. Answers how many of the waits ended early. */
    static int timeouts() throws Exception {
        int early = 0;
        try (ServerSocket server = new ServerSocket(0, 1, HERE);
                Selector selector = Selector.open();
                ServerSocket full = new ServerSocket(0, 1, HERE)) {
            List<Socket> queue = new ArrayList<>();
            while (connect(full, queue, 50)) {
                sink++;
            }
            Script.Task[] waits = {
                () -> listen(server, 6), () -> selector.select(6), () -> Thread.sleep(6),
                () -> connect(full, queue, 6)
            };
            for (int i = 0; i < 60; i++) {
                sink += Script.spin(2);
                // The JDK rounds what is left of a timeout down to milliseconds.
                early += Script.time(waits[i % waits.length]) < 4_000_000 ? 1 : 0;
            }
        }
        return early;
    }

    private static boolean connect(ServerSocket server, List<Socket> queue, int millis)
            throws IOException {
        Socket socket = new Socket();
        try {
            socket.connect(new InetSocketAddress(HERE, server.getLocalPort()), millis);
            return queue.add(socket);
        } catch (SocketTimeoutException expected) {
            socket.close();
            return false;
        }
    }

    static String rename() throws Exception {
        Script.start("before", () -> {
            Thread.sleep(200);
            Thread.currentThread().setName("after <&> \"it\"");
            Thread.sleep(200);
        }).join();
        return "";
    }

    /** Starts and ends threads, as many as the property "threads" says. */
    static int churn() throws Exception {
        int count = Integer.getInteger("threads", 3000);
        for (int i = 0; i < count; i += 4) {
            Script.together("brief", 4, () -> sink += new Exception().hashCode());
        }
        return count;
    }

    /** Leaves threads parked, as many as the property "threads" says. One in 100 wakes often. */
    static int idle() throws Exception {
        int count = Integer.getInteger("threads", 20);
        CountDownLatch started = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            long nanos = i % 100 == 99 ? 20_000_000L : 0;
            Script.start("idle-" + i, () -> {
                started.countDown();
                rest(nanos);
            });
        }
        started.await();
        return count;
    }

    static void rest(long nanos) {
        while (true) {
            if (nanos > 0) {
                LockSupport.parkNanos(nanos);
            } else {
                LockSupport.park();
            }
        }
    }
}
