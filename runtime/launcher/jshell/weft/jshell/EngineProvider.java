package weft.jshell;

import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import jdk.jshell.execution.StreamingExecutionControl;
import jdk.jshell.execution.Util;
import jdk.jshell.spi.ExecutionControl;
import jdk.jshell.spi.ExecutionControlProvider;
import jdk.jshell.spi.ExecutionEnv;

/**
 * Runs snippets in a second VM, as the JDK's default engine does, but without attaching a debugger to it.
 *
 * <p>Commands and the snippets' streams go through a socket on the loopback interface. The other VM's standard input
 * carries the secret with which it opens that connection and then a byte for each request to stop. Its end ends that
 * VM.
 */
public final class EngineProvider implements ExecutionControlProvider {
    static final String NAME = "weft";
    static final int SECRET_BYTES = 16;

    private static final class Engine extends StreamingExecutionControl {
        private final Process process;

        Engine(ObjectInput in, ObjectOutput out, Process process) {
            super(out, in);
            this.process = process;
        }

        @Override
        public void stop() throws EngineTerminationException {
            try {
                send(process, new byte[1]);
            } catch (IOException e) {
                throw new EngineTerminationException("the VM that runs snippets has ended");
            }
        }

        @Override
        public void close() {
            super.close();
            // Shutdown hooks get a moment.
            process.onExit().completeOnTimeout(process, 1, TimeUnit.SECONDS).join().destroyForcibly();
        }
    }

    public EngineProvider() {}

    @Override
    public String name() { return NAME; }

    @Override
    public ExecutionControl generate(ExecutionEnv env, Map<String, String> parameters) throws IOException {
        ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        try (listener) {
            Process process =
                new ProcessBuilder(command(env, listener.getLocalPort())).redirectErrorStream(true).start();
            CompletableFuture<String> output = new CompletableFuture<>();
            Thread.ofPlatform().daemon().start(() -> keepStartOfOutput(process, output, listener));
            try {
                Socket socket = admit(process, listener);
                ExecutionControl engine = Util.remoteInputOutput(socket.getInputStream(), socket.getOutputStream(),
                    Map.of("out", env.userOut(), "err", env.userErr()), Map.of("in", env.userIn()),
                    (in, out) -> new Engine(in, out, process));
                process.onExit().thenRun(env::closeDown);
                return engine;
            } catch (IOException e) {
                process.toHandle().destroyForcibly();
                throw new IOException("the VM that runs snippets did not start:\n" + output.join(), e);
            }
        }
    }

    private static List<String> command(ExecutionEnv env, int port) {
        Path home = Path.of(System.getProperty("java.home"));
        List<String> command = new ArrayList<>(List.of(home.resolve("bin/java").toString()));
        for (String stream : List.of("stdin", "stdout", "stderr"))
            command.add("-D" + stream + ".encoding=" + System.getProperty(stream + ".encoding"));
        // This path, unlike the class path and the module path, is not one that jshell's user sets.
        command.add("--upgrade-module-path=" + home.resolve("lib/weft/jshell.jar"));
        command.add("--add-modules=weft.jshell");
        command.addAll(env.extraRemoteVMOptions());
        command.addAll(List.of(SnippetRunner.class.getName(), Integer.toString(port)));
        return command;
    }

    /** Any process on the machine can connect to the port. */
    private static Socket admit(Process process, ServerSocket listener) throws IOException {
        byte[] secret = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        send(process, secret);
        Socket socket = listener.accept();
        socket.setTcpNoDelay(true);
        if (MessageDigest.isEqual(secret, socket.getInputStream().readNBytes(SECRET_BYTES))) return socket;
        socket.close();
        throw new IOException("another process has connected in its place");
    }

    private static void send(Process process, byte[] bytes) throws IOException {
        process.getOutputStream().write(bytes);
        process.getOutputStream().flush();
    }

    /** What the VM itself prints matters only if it fails to start. Its end also ends the wait for its connection. */
    private static void keepStartOfOutput(Process process, CompletableFuture<String> output, ServerSocket listener) {
        try (listener) {
            output.complete(new String(process.getInputStream().readNBytes(8192), Charset.defaultCharset()));
            process.getInputStream().transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            output.complete(e.toString());
        }
    }
}
