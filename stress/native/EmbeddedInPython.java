// JPype creates the VM inside Python, calls it from several threads, is called back, and shuts it down.

import java.lang.management.ManagementFactory;
import java.util.*;

public class EmbeddedInPython {
    static final String SCRIPT = """
            import sys, threading, jpype
            jpype.startJVM("-Xmx64m", "--enable-native-access=ALL-UNNAMED", *sys.argv[2:], jvmpath=sys.argv[1],
                           classpath=["/usr/share/java/org.jpype.jar"])
            java = jpype.JPackage("java")
            counts = java.util.concurrent.ConcurrentHashMap()

            def count(seed):
                for i in range(3000):
                    counts.merge(f"é{i * seed % 7}", java.lang.Long(i), lambda a, b: java.lang.Long(a + b))
                java.lang.System.gc()

            threads = [threading.Thread(target=count, args=(seed,)) for seed in range(1, 4)]
            for thread in threads: thread.start()
            for thread in threads: thread.join()
            print(sorted((str(key), int(value)) for key, value in counts.items()))
            print(java.util.stream.IntStream.range(0, 2000).parallel().map(lambda i: i * i % 11).sum())
            print(sum(memoryview(jpype.JArray(jpype.JDouble)([i / 2 for i in range(1000)]))))
            try:
                java.lang.Integer.parseInt("x")
            except java.lang.NumberFormatException as error:
                print(error)
            jpype.shutdownJVM()
            print("shut down")
            """;

    public static void main(String[] args) throws Exception {
        List<String> command = new ArrayList<>(
                List.of("/usr/bin/python3", "-c", SCRIPT, System.getProperty("java.home") + "/lib/server/libjvm.so"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
    }
}
