import com.sun.tools.attach.VirtualMachine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import sun.tools.attach.HotSpotVirtualMachine;

/** A Weft process that runs {@link Subject}, in the test's own folder. */
final class RunningVm implements AutoCloseable {
    static final Path WEFT_HOME = Path.of(System.getProperty("weft.home"));

    final Process process;
    final String pid;
    final Path counters, socket;
    /** What it has printed besides its answers. */
    final StringBuilder printed = new StringBuilder();
    private final BufferedReader output;

    RunningVm(String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(WEFT_HOME.resolve("bin/java").toString(), "-Xmx64m"));
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Subject", "first", "second"));
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        output = process.inputReader(StandardCharsets.UTF_8);
        pid = String.valueOf(process.pid());
        counters = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), pid);
        socket = Path.of("/tmp/.java_pid" + pid);
        ask("ready");
    }

    void tell(String line) throws IOException {
        process.outputWriter(StandardCharsets.UTF_8).append(line).append('\n').flush();
    }

    String ask(String line) throws IOException {
        tell(line);
        return readUntil("> ").substring(2);
    }

    String readUntil(String start) throws IOException {
        for (String line; (line = output.readLine()) != null; printed.append(line).append('\n')) {
            if (line.startsWith(start)) return line;
        }
        throw new AssertionError("The VM has ended:\n" + printed);
    }

    HotSpotVirtualMachine attach() throws Exception {
        return (HotSpotVirtualMachine) VirtualMachine.attach(pid);
    }

    /** What jcmd does, without another process. */
    String command(String line) throws Exception {
        try (InputStream reply = attach().executeJCmd(line)) {
            return new String(reply.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    void signal(String name) throws Exception {
        Checks.equal(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start().waitFor(), 0);
    }

    void awaitCounters() throws Exception {
        Checks.eventually("the counters", () -> Files.exists(counters) && Files.size(counters) == 64 << 10);
    }

    void awaitExit(int status) throws Exception {
        for (String line; (line = output.readLine()) != null; ) printed.append(line).append('\n');
        Checks.check(process.waitFor(Checks.PATIENCE_SECONDS, TimeUnit.SECONDS), "The VM does not end");
        Checks.check(process.exitValue() == status, "Status " + process.exitValue() + ":\n" + printed);
    }

    void checkNoFiles() {
        Checks.check(Files.notExists(counters) && Files.notExists(socket), "Files are left of " + pid);
    }

    /** Lets main return. A sanitizer's report would change the status. */
    void finish() throws Exception {
        process.getOutputStream().close();
        awaitExit(0);
        checkNoFiles();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
