import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Usage: CommandLineTools COLLECTOR TOOLS_HOME. Runs each of that home's tools against one VM. */
final class CommandLineTools {
    private final CollectorNames names;
    private final Path home;
    private final RunningVm vm;

    private CommandLineTools(CollectorNames names, Path home, RunningVm vm) {
        this.names = names;
        this.home = home;
        this.vm = vm;
    }

    public static void main(String[] args) throws Exception {
        CollectorNames names = CollectorNames.of(args[0]);
        try (RunningVm vm = new RunningVm(names.flag(), "-Xbatch", "-XX:G1PeriodicGCInterval=0", "-Dcolour=teal")) {
            for (String step : List.of("populate", "deadlock", "collect-young", "unload")) vm.ask(step);
            vm.awaitCounters();
            CommandLineTools tools = new CommandLineTools(names, Path.of(args[1]), vm);
            tools.jps();
            tools.jcmd();
            tools.jstat();
            tools.jinfo();
            tools.jstack();
            tools.jmap();
            vm.finish();
        }
    }

    private String run(int status, String tool, String... arguments) throws Exception {
        List<String> command =
                new ArrayList<>(List.of(home.resolve("bin/" + tool).toString(), "-J-XX:TieredStopAtLevel=1"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        Checks.check(process.waitFor() == status, command + " gave " + process.exitValue() + ":\n" + output);
        return output;
    }

    private void jps() throws Exception {
        String line =
                run(0, "jps", "-lmv").lines().filter(each -> each.startsWith(vm.pid + " ")).findFirst().orElseThrow();
        Checks.contains(line, " Subject first second -Xmx64m ", "-Dcolour=teal");
    }

    private void jcmd() throws Exception {
        long before = Long.parseLong(vm.ask("count " + names.wholeHeap()));
        Files.write(Path.of("commands"),
                List.of("help", "help GC.heap_dump", "Thread.print", "GC.run", "GC.heap_info",
                        "GC.class_histogram -all", "GC.heap_dump -all 'by jcmd %p.hprof'", "VM.flags", "VM.version",
                        "VM.uptime", "VM.system_properties", "Thread.dump_to_file threads.txt",
                        "Thread.dump_to_file -format=json threads.json", "ManagementAgent.start_local",
                        "ManagementAgent.status", "GC.run_finalization", "Thread.vthread_scheduler",
                        "No.such_command"));
        vm.ask("use-loopback");
        String output = run(1, "jcmd", vm.pid, "-f", "commands");
        Checks.contains(output, "available:\nGC.class_histogram\n", "Syntax : GC.heap_dump [options] <filename>",
                "Found 1 deadlock.", names.heap() + "   total reserved 65536K", "  Subject$Marker\n",
                "Heap dump file created", "-XX:MaxHeapSize=67108864", names.flag(), "Weft 64-Bit Server VM version ",
                "\nJDK " + System.getProperty("java.version") + "\n", "\ncolour=teal\n", "Connection Type: local",
                "parallelism = ", "IllegalArgumentException: Unknown diagnostic command No.such_command");
        Checks.check(Long.parseLong(vm.ask("count " + names.wholeHeap())) > before, "GC.run collects");
        Checks.isPrivate(Path.of("by jcmd " + vm.pid + ".hprof"));
        Checks.contains(Files.readString(Path.of("threads.txt")), "\"virtual sleeper\" virtual WAITING",
                "Subject.parkVirtually", "\"blocked\" BLOCKED", "- waiting to lock <java.lang.StringBuilder@");
        Checks.contains(Files.readString(Path.of("threads.json")), "\"processId\": \"" + vm.pid + "\"",
                "\"name\": \"virtual sleeper\"", "\"virtual\": true", "Subject.parkVirtually", "\"monitorsOwned\"");
    }

    private Map<String, Double> columns(String option) throws Exception {
        List<String[]> rows = run(0, "jstat", option, vm.pid).lines().map(line -> line.strip().split(" +")).toList();
        Map<String, Double> columns = new HashMap<>();
        for (int i = 0; i < rows.get(1).length; i++) {
            if (rows.get(1)[i].matches("[\\d.]+")) columns.putIfAbsent(rows.get(0)[i], Double.valueOf(rows.get(1)[i]));
        }
        return columns;
    }

    private void jstat() throws Exception {
        vm.ask("keep " + (12 << 20));
        vm.command("GC.run");
        Map<String, Double> gc = new HashMap<>();
        Checks.eventually("jstat agrees with the beans", () -> {
            gc.putAll(columns("-gc"));
            return gc.get("YGC") == Double.parseDouble(vm.ask("count " + names.youngPauses()))
                    && gc.get(names.wholeHeapColumn())
                    == Double.parseDouble(vm.ask("count " + names.wholeHeapPauses()));
        });
        Checks.check(gc.get("YGC") > 0 && gc.get("MU") > 1024, gc);
        // All the pauses of the other collector may round to zero.
        Checks.check(gc.get("GCT") > 0 || names.flag().equals("-XX:+UseZGC"), gc);
        Checks.check(
                gc.get("OU") + gc.get("EU") >= 12 << 10 && gc.get("OU") <= gc.get("OC") && gc.get("OC") <= 64 << 10,
                gc);
        Map<String, Double> shares = columns("-gcutil");
        Checks.check(shares.get("O") > 0 && shares.get("O") <= 100 && shares.get("YGC") >= gc.get("YGC"), shares);

        Map<String, Double> classes = new HashMap<>();
        Checks.eventually("jstat counts the classes", () -> {
            classes.putAll(columns("-class"));
            return classes.get("Loaded") == Double.parseDouble(vm.ask("classes"));
        });
        Checks.check(classes.get("Unloaded") > 0 && classes.get("Bytes") > 1000 && classes.get("Time") > 0, classes);
        Map<String, Double> compiler = columns("-compiler");
        boolean compiles = !Boolean.getBoolean("weft.interprets");
        Checks.check(compiler.get("Compiled") > 0 == compiles && compiler.get("Time") > 0 == compiles, compiler);
    }

    private void jinfo() throws Exception {
        run(0, "jinfo", "-flag", "+HeapDumpOnOutOfMemoryError", vm.pid);
        Checks.contains(run(0, "jinfo", vm.pid), "\ncolour=teal\n", "-XX:+HeapDumpOnOutOfMemoryError",
                "java_command: Subject first second");
        Checks.equal(run(0, "jinfo", "-flag", "MaxHeapSize", vm.pid), "-XX:MaxHeapSize=67108864\n");
    }

    private static void checkDeadlock(String dump) {
        Checks.contains(dump.replaceAll("<0x\\p{XDigit}+> ", ""), "Found one Java-level deadlock",
                "\"blocked\":\n  waiting to lock monitor (a java.lang.StringBuilder),\n  which is held by \""
                        + Subject.PARKED_NAME + "\"",
                "ReentrantLock$NonfairSync),\n  which is held by \"blocked\"", "- locked (a java.lang.StringBuilder)");
    }

    private void jstack() throws Exception {
        String dump = run(0, "jstack", "-l", vm.pid);
        checkDeadlock(dump);
        String mounted = dump.substring(dump.indexOf("   Mounted virtual thread #")).split("\n\n")[0];
        Checks.contains(mounted, "at Subject$Pinning.<clinit>", "(a java.util.BitSet)");
        Matcher wanted = Pattern.compile("for ownable synchronizer (<0x\\p{XDigit}+>)").matcher(dump);
        Checks.check(wanted.find(), dump);
        String blocked = dump.substring(dump.indexOf("\"blocked\" #")).split("\n\n\"")[0];
        Checks.contains(blocked, "Locked ownable synchronizers:\n\t- " + wanted.group(1));

        Checks.check(!vm.printed.toString().contains("Full thread dump"), "Attaching prints nothing: " + vm.printed);
        vm.signal("QUIT");
        vm.readUntil(" " + names.heap());
        checkDeadlock(vm.printed.toString());
    }

    private void jmap() throws Exception {
        String histogram = run(0, "jmap", "-histo:live", vm.pid);
        long instances = 0, bytes = 0, previous = Long.MAX_VALUE;
        for (String[] row : histogram.lines().skip(2).map(line -> line.strip().split(" +")).toList()) {
            if (row[0].equals("Total")) {
                Checks.equal(List.of(row[1], row[2]), List.of("" + instances, "" + bytes));
            } else {
                Checks.check(Long.parseLong(row[2]) <= previous, "The largest comes first");
                instances += Long.parseLong(row[1]);
                bytes += previous = Long.parseLong(row[2]);
            }
        }
        // A header of eight bytes, and two longs.
        Checks.contains(histogram.replaceAll(" +", " "),
                ": " + Subject.MARKERS + " " + Subject.MARKERS * 24 + " Subject$Marker\n", "\nTotal ");
        Checks.contains(run(0, "jmap", "-dump:live,format=b,file=by-jmap.hprof", vm.pid), "Heap dump file created");
        HeapDumps.checkPopulation(HeapDumps.open(Path.of("by-jmap.hprof")));
    }
}
