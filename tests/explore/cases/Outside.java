// Programs that use what lies outside the heap: sockets, pipes, processes, native code, the collector and the
// environment.
import java.io.File;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.nio.channels.InterruptedByTimeoutException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

@SuppressWarnings("restricted")
public class Outside {
    static int count;
    static Object garbage;

    static synchronized native void increment();

    static native void incrementUnderMonitor();

    static native void hang();

    static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    // The message is larger than the kernel's buffers.
    static void echo(Thread.Builder builder) throws Exception {
        byte[] message = new byte[1 << 20];
        try (ServerSocket server = listen()) {
            Thread echoing = builder.start(Troubles.unchecked(() -> {
                try (Socket peer = server.accept()) {
                    count = peer.getInputStream().readAllBytes().length;
                    peer.getOutputStream().write(7);
                }
            }));
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                client.setSoTimeout(5000);
                client.setSendBufferSize(1 << 16);
                client.getOutputStream().write(message);
                client.shutdownOutput();
                Troubles.check(client.getInputStream().read() == 7 && count == message.length);
            }
            echoing.join();
        }
    }

    static void endAccepting() throws Exception {
        ServerSocket server = listen();
        server.setSoTimeout(10_000);
        long start = System.nanoTime();
        try {
            server.accept();
        } catch (SocketTimeoutException expected) {
            Troubles.check((System.nanoTime() - start) / 1_000_000_000 == 10);
        }
        server.setSoTimeout(0);
        Troubles.beside(Troubles.unchecked(server::close), Troubles.unchecked(() -> {
            try {
                server.accept();
            } catch (SocketException expected) {
                count = 1;
            }
        }));
        Troubles.check(count == 1);
    }

    static void selectFromPipe() throws Exception {
        Pipe pipe = Pipe.open();
        Troubles.beside(Troubles.unchecked(() -> pipe.sink().write(ByteBuffer.allocate(3))), Troubles.unchecked(() -> {
            try (Selector selector = Selector.open()) {
                pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
                Troubles.check(selector.select() == 1 && pipe.source().read(ByteBuffer.allocate(8)) == 3);
            }
        }));
    }

    // The time-out is that of a thread of the library's own.
    static void readInVain() throws Exception {
        try (ServerSocket server = listen(); var client = AsynchronousSocketChannel.open()) {
            client.connect(server.getLocalSocketAddress()).get();
            CompletableFuture<Object> outcome = new CompletableFuture<>();
            client.read(ByteBuffer.allocate(1), 3, TimeUnit.SECONDS, null, new CompletionHandler<>() {
                public void completed(Integer bytes, Object unused) {
                    outcome.complete(bytes);
                }

                public void failed(Throwable cause, Object unused) {
                    outcome.complete(cause);
                }
            });
            Troubles.check(outcome.get() instanceof InterruptedByTimeoutException);
        }
    }

    static void talkToProcess() throws Exception {
        Process cat = new ProcessBuilder("/bin/cat").start();
        Troubles.beside(Troubles.unchecked(() -> {
            cat.getOutputStream().write(7);
            cat.getOutputStream().close();
        }), Troubles.unchecked(() -> Troubles.check(cat.getInputStream().read() == 7)));
        Troubles.check(cat.waitFor() == 0);
    }

    static void countInAndOutOfNativeCode() throws Exception {
        System.loadLibrary("Outside");
        Troubles.beside(() -> { increment(); incrementUnderMonitor(); }, () -> {
            synchronized (Outside.class) {
                count++;
            }
            increment();
        });
        Troubles.check(count == 4);
    }

    static void callForeignFunction() throws Throwable {
        Linker linker = Linker.nativeLinker();
        var abs = linker.downcallHandle(linker.defaultLookup().findOrThrow("abs"),
                                        FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT));
        Troubles.check((int) abs.invokeExact(-7) == 7);
    }

    // Prints what a seed must fix, after work of the library's that depends on paths, the locale and the heap's size.
    static void showEverything() throws Exception {
        Runnable work = () -> {
            garbage = Outside.class.getResource("Outside.class").getPath() + new File("").getAbsolutePath();
            WeakReference<Object> weak = new WeakReference<>(new Object());
            int arrays = 0;
            for (; weak.get() != null; arrays++, count++) garbage = new byte[60_000];
            System.out.println(arrays + " " + count + " " + System.nanoTime() + " " + new Object().hashCode());
        };
        Troubles.beside(work, work);
        System.out.println(new Random().nextLong() + " " + Set.of(1, 2, 3, 4, 5) + " " + Outside.class.hashCode());
    }

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "echo" -> echo(Thread.ofPlatform());
            case "virtual-echo" -> echo(Thread.ofVirtual());
            case "accept" -> endAccepting();
            case "no-client" -> listen().accept();
            case "pipe" -> selectFromPipe();
            case "asynchronous" -> readInVain();
            case "foreign" -> callForeignFunction();
            case "process" -> talkToProcess();
            case "native" -> countInAndOutOfNativeCode();
            case "hang" -> {
                System.loadLibrary("Outside");
                hang();
            }
            default -> showEverything();
        }
    }
}
