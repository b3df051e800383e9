import java.io.BufferedReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Who can reach a VM, what it does with bad requests, and that it leaves nothing behind. */
final class FilesAndPermissions {
    private FilesAndPermissions() {}

    public static void main(String[] args) throws Exception {
        try (RunningVm vm = new RunningVm()) {
            vm.awaitCounters();
            Checks.check(Files.notExists(vm.socket), "No socket until a tool asks");
            badCommands(vm);
            badRequests(vm);
            // As a cleaner of /tmp would.
            Files.delete(vm.socket);
            Checks.contains(vm.command("VM.version"), "Weft");
            Checks.isPrivate(vm.socket);
            Checks.isPrivate(vm.counters);
            anotherUser(vm);
            vm.tell("halt");
            vm.awaitExit(7);
            vm.checkNoFiles();
        }
        endedBySignal("TERM", 143).checkNoFiles();
        endedBySignal("ABRT", 134).checkNoFiles();
        killed();
        switchedOff();
        agentFromOptions();
        remoteAgent();
    }

    private static void badCommands(RunningVm vm) {
        Checks.fails("The argument 'filename' is mandatory", () -> vm.command("GC.heap_dump"));
        Checks.fails("Unknown argument 'extra'", () -> vm.command("GC.run extra"));
        Checks.fails("-l needs a value of type BOOLEAN, not 'maybe'", () -> vm.command("Thread.print -l=maybe"));
        Checks.fails("-l is given twice", () -> vm.command("Thread.print -l -l"));
        Checks.fails("Unmatched quote", () -> vm.command("GC.heap_dump 'open"));
        Checks.fails("plain or json, not 'xml'", () -> vm.command("Thread.dump_to_file -format=xml threads"));
        Checks.fails("flag 'MaxHeapSize' cannot be changed", () -> vm.command("VM.set_flag MaxHeapSize 1"));
        Checks.fails("no such flag 'Nothing'", () -> vm.attach().printFlag("Nothing"));
        Checks.fails("Weft cannot load an agent", () -> vm.attach().loadAgent("agent.jar"));
    }

    /** Returns the first line of the reply. The VM may hang up on the rest of a bad request. */
    private static String send(RunningVm vm, String request) throws Exception {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(vm.socket))) {
            channel.write(ByteBuffer.wrap(request.getBytes(StandardCharsets.UTF_8)));
            channel.shutdownOutput();
            return new BufferedReader(Channels.newReader(channel, StandardCharsets.UTF_8)).readLine();
        }
    }

    private static void badRequests(RunningVm vm) throws Exception {
        Checks.equal(send(vm, "1\0jcmd\0"), null);
        Checks.equal(send(vm, "7\0"), "101");
        Checks.equal(send(vm, "1\0nothing\0\0\0\0"), "-1");
        Checks.equal(send(vm, "1\0jcmd\0" + "x".repeat((64 << 10) - 6)), "-1");
        Checks.equal(send(vm, "1\0jcmd\0VM.uptime\0\0\0"), "0");
    }

    private static String runAs(int user, String... command) throws Exception {
        List<String> words =
                new ArrayList<>(List.of("setpriv", "--reuid=" + user, "--regid=" + user, "--clear-groups"));
        words.addAll(List.of(command));
        Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        process.waitFor();
        return output;
    }

    private static void anotherUser(RunningVm vm) throws Exception {
        if (!System.getProperty("user.name").equals("root")) {
            System.out.println("Only root can act as another user, so only the modes of the files were checked");
            return;
        }
        final int nobody = 65534;
        String[] client = {"perl", "-MIO::Socket::UNIX", "-e", """
                $SIG{PIPE} = 'IGNORE';
                my $vm = IO::Socket::UNIX->new(Peer => $ARGV[0]) or die "$!";
                print $vm "1\\0jcmd\\0VM.version\\0\\0\\0";
                print "reply: ", <$vm>;
                """, vm.socket.toString()};
        Checks.contains(runAs(nobody, "cat", vm.counters.toString()), "Permission denied");
        Checks.contains(runAs(nobody, client), "Permission denied");
        // The VM also checks who is calling.
        Files.setPosixFilePermissions(vm.socket, PosixFilePermissions.fromString("rw-rw-rw-"));
        Checks.equal(runAs(nobody, client), "reply: ");
        Checks.contains(runAs(0, client), "reply: 0\nWeft");
    }

    private static RunningVm endedBySignal(String signal, int status) throws Exception {
        try (RunningVm vm = new RunningVm("-XX:+StartAttachListener")) {
            vm.awaitCounters();
            Checks.isPrivate(vm.socket);
            vm.signal(signal);
            vm.awaitExit(status);
            return vm;
        }
    }

    private static void killed() throws Exception {
        try (RunningVm living = new RunningVm("-Xrs")) {
            living.awaitCounters();
            RunningVm dead = endedBySignal("KILL", 137);
            try (RunningVm next = new RunningVm("-XX:+StartAttachListener")) {
                // Another VM that starts just then may be halfway through removing them.
                Checks.eventually("the clean-up", () -> Files.notExists(dead.counters) && Files.notExists(dead.socket));
                next.finish();
            }
            // No signal can ask for the socket of this one.
            Checks.check(Files.exists(living.counters) && Files.exists(living.socket), "A living VM keeps its files");
            Checks.contains(living.command("VM.command_line"), "-Xrs");
            living.finish();
        }
    }

    private static void switchedOff() throws Exception {
        try (RunningVm vm = new RunningVm("-XX:+DisableAttachMechanism")) {
            vm.awaitCounters();
            Checks.fails("does not support the attach mechanism", vm::attach);
            Path trigger = Files.createFile(Path.of(".attach_pid" + vm.pid));
            vm.signal("QUIT");
            vm.readUntil("Heap");
            Files.delete(trigger);
            Checks.check(Files.notExists(vm.socket), "No socket");
            vm.finish();
        }
        try (RunningVm vm = new RunningVm("-XX:-UsePerfData")) {
            // Attaching takes longer than the VM waits to publish.
            Checks.contains(vm.command("VM.flags"), "-XX:-UsePerfData");
            Checks.check(Files.notExists(vm.counters), "No counters");
            vm.finish();
        }
    }

    /** An agent of the program's own shows that the options start one, and needs no port. */
    private static void agentFromOptions() throws Exception {
        try (RunningVm vm = new RunningVm("-Dcom.sun.management.agent.class=AgentProbe:hello")) {
            Checks.contains(vm.printed.toString(), "The agent says hello");
            vm.finish();
        }
    }

    private static void remoteAgent() throws Exception {
        try (RunningVm vm = new RunningVm()) {
            vm.ask("use-loopback");
            int port;
            try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
                port = free.getLocalPort();
            }
            vm.command(
                    "ManagementAgent.start jmxremote.host=127.0.0.1 jmxremote.authenticate=false jmxremote.ssl=false jmxremote.port="
                    + port);
            try (JMXConnector connector = JMXConnectorFactory.connect(
                         new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi"))) {
                Checks.equal(connector.getMBeanServerConnection().getAttribute(
                                     new ObjectName("java.lang:type=Runtime"), "Pid"),
                        vm.process.pid());
            }
            Checks.contains(vm.command("ManagementAgent.status"), "Connection Type: remote");
            vm.command("ManagementAgent.stop");
            Checks.check(!vm.command("ManagementAgent.status").contains("Connection Type: remote"), "It has stopped");
            vm.finish();
        }
    }
}
