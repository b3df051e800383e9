// SIGQUIT prints each thread's state and locks, and finds a deadlock between a monitor and a ReentrantLock.
// modes: default eager
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class ThreadDump {
    static final class Subject {
        static final Object monitor = new StringBuilder();
        static final ReentrantLock lock = new ReentrantLock();
        static int entries;

        static void holdMonitor() {
            synchronized (monitor) { lock.lock(); }
        }

        static synchronized void waitForever() {
            try {
                while (true) Subject.class.wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        static void lockBoth(Object outer, Object inner) {
            synchronized (outer) {
                synchronized (inner) { entries++; }
            }
        }

        static void startAndAwait(String name, Thread.State state, Runnable task) {
            Thread thread = Thread.ofPlatform().name(name).daemon().start(task);
            while (thread.getState() != state) Thread.yield();
        }

        static void blockInCompiledCode() {
            Object outer = new ArrayList<>(), gate = new BitSet();
            for (int i = 0; i < 5000; i++) lockBoth(outer, gate);
            startAndAwait("gatekeeper", Thread.State.WAITING, () -> {
                synchronized (gate) { while (true) LockSupport.park(); }
            });
            startAndAwait("compiled", Thread.State.BLOCKED, () -> lockBoth(outer, gate));
        }

        public static void main(String[] args) {
            lock.lock();
            startAndAwait("parked", Thread.State.WAITING, Subject::holdMonitor);
            startAndAwait("waiting", Thread.State.WAITING, Subject::waitForever);
            blockInCompiledCode();
            Thread main = Thread.currentThread();
            Thread.ofPlatform().start(() -> {
                while (main.getState() != Thread.State.BLOCKED) Thread.yield();
                System.out.println("ready");
            });
            holdMonitor();
        }
    }

    public static void main(String[] args) throws Exception {
        Process subject = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xbatch", "-XX:CompileOnly=lockBoth", "-cp",
                System.getProperty("java.class.path"), Subject.class.getName()).redirectErrorStream(true).start();
        StringBuilder lines = new StringBuilder();
        try (BufferedReader output = subject.inputReader()) {
            String greeting = output.readLine();
            assert "ready".equals(greeting) : greeting;
            new ProcessBuilder("sh", "-c", "kill -QUIT " + subject.pid()).start().waitFor();
            for (String line = output.readLine(); !line.equals("Heap"); line = output.readLine()) {
                lines.append(line.strip().replaceAll("<0x\\p{XDigit}+> ", "").replaceAll("\\(\\S+:\\d+\\)", "")).append('\n');
            }
        } finally {
            subject.destroyForcibly();
        }
        String dump = lines.toString();
        for (String expected : List.of("Full thread dump", "\"parked\" #", " daemon prio=5 ", """
                java.lang.Thread.State: BLOCKED (on object monitor)
                at ThreadDump$Subject.holdMonitor
                - waiting to lock (a java.lang.StringBuilder)
                at ThreadDump$Subject.main
                """, """
                - parking to wait for  (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
                """, """
                at ThreadDump$Subject.holdMonitor
                - locked (a java.lang.StringBuilder)
                """, """
                - waiting on (a java.lang.Class for ThreadDump$Subject)
                """, """
                at ThreadDump$Subject.waitForever
                - locked (a java.lang.Class for ThreadDump$Subject)
                """, """
                at ThreadDump$Subject.lockBoth
                - waiting to lock (a java.util.BitSet)
                - locked (a java.util.ArrayList)
                """, "Found one Java-level deadlock", "held by \"parked\"", "held by \"main\"", "Found 1 deadlock.")) {
            assert dump.contains(expected) : expected + "\nis not in\n" + dump;
        }
    }
}
