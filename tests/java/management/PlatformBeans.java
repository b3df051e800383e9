// The management beans follow what the program does. It passes on HotSpot with -XX:+UseG1GC too.
// modes: default eager stress
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.invoke.MethodHandles;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

public class PlatformBeans {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object kept;

    static final class Disposable {}

    public static void main(String[] args) throws Exception {
        runtimeAndOptions();
        classes();
        memory();
        threadFigures();
        deadlocks();
        var server = ManagementFactory.getPlatformMBeanServer();
        check(server.getAttribute(new ObjectName("java.lang:type=Runtime"), "Pid").equals(ProcessHandle.current().pid()), "pid");
        check(server.getAttribute(new ObjectName("java.lang:type=GarbageCollector,name=G1 Old Generation"), "LastGcInfo") != null,
                "the last collection as open data");
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static void runtimeAndOptions() {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        long before = System.currentTimeMillis(), now = runtime.getStartTime() + runtime.getUptime();
        check(before - 5000 < now && now < System.currentTimeMillis() + 5000, "start time plus uptime is now");
        var diagnostic = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        check(Long.parseLong(diagnostic.getVMOption("MaxHeapSize").getValue()) == Runtime.getRuntime().maxMemory(), "MaxHeapSize");
        check(diagnostic.getVMOption("DisableExplicitGC").getValue().equals("false"), "a boolean option");
        try {
            diagnostic.getVMOption("NoSuchOption");
            throw new AssertionError("an unknown option has a value");
        } catch (IllegalArgumentException expected) {
        }
    }

    static void defineDisposable() throws Exception {
        try (var file = PlatformBeans.class.getResourceAsStream("PlatformBeans$Disposable.class")) {
            MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true);
        }
    }

    static void classes() throws Exception {
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount(), unloaded = classes.getUnloadedClassCount();
        defineDisposable();
        check(classes.getTotalLoadedClassCount() > loaded, "a class was loaded");
        System.gc();
        check(classes.getUnloadedClassCount() > unloaded, "a class was unloaded");
    }

    static void memory() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        var full = ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class).stream()
                .filter(bean -> bean.getName().equals("G1 Old Generation")).findFirst().orElseThrow();
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("G1 Old Gen")).findFirst().orElseThrow();
        check(List.of(old.getMemoryManagerNames()).contains(full.getName()), "the pool's managers");
        int size = 24 << 20;
        kept = new byte[size];
        check(memory.getHeapMemoryUsage().getUsed() >= size, "usage with the array");
        long count = full.getCollectionCount();
        kept = null;
        System.gc();
        check(full.getCollectionCount() > count, "the collection is counted");
        check(memory.getHeapMemoryUsage().getUsed() < size, "usage without the array");
        check(full.getLastGcInfo().getMemoryUsageAfterGc().get(old.getName()).getUsed() < size, "GcInfo");
        check(old.getCollectionUsage().getUsed() > 0 && old.getPeakUsage().getUsed() >= size, "the old pool");
        old.resetPeakUsage();
        check(old.getPeakUsage().getUsed() < size, "the peak is reset");
        check(memory.getNonHeapMemoryUsage().getUsed() > 1 << 17, "metadata is counted");
    }

    static long bytesOfArray(int length) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        kept = new long[length];
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }

    static Thread startDaemon(Runnable body) {
        return Thread.ofPlatform().daemon().start(body);
    }

    static void threadFigures() throws Exception {
        bytesOfArray(0);
        for (int length : new int[] {1, 1000, 1 << 20}) check(bytesOfArray(length) == 16 + 8L * length, "bytes of " + length);

        long started = THREADS.getTotalStartedThreadCount(), total = THREADS.getTotalThreadAllocatedBytes();
        CountDownLatch worked = new CountDownLatch(1), mayEnd = new CountDownLatch(1);
        Thread worker = startDaemon(() -> {
            kept = new byte[1 << 20];
            while (THREADS.getCurrentThreadCpuTime() < 20_000_000) Thread.onSpinWait();
            worked.countDown();
            await(mayEnd);
        });
        worked.await();
        long id = worker.threadId();
        int live = THREADS.getThreadCount(), daemons = THREADS.getDaemonThreadCount();
        check(live == THREADS.getAllThreadIds().length && THREADS.getPeakThreadCount() >= live, "live threads");
        check(THREADS.getTotalStartedThreadCount() > started, "started threads");
        check(THREADS.getThreadCpuTime(id) >= 20_000_000 && THREADS.getThreadUserTime(id) >= 0, "another thread's time");
        check(THREADS.getThreadAllocatedBytes(id) >= 1 << 20, "another thread's bytes");
        mayEnd.countDown();
        worker.join();
        check(THREADS.getThreadCount() == live - 1 && THREADS.getDaemonThreadCount() == daemons - 1, "one thread fewer");
        check(THREADS.getThreadInfo(id) == null && THREADS.getThreadCpuTime(id) == -1, "an ended thread");
        check(THREADS.getTotalThreadAllocatedBytes() - total >= 1 << 20, "its bytes stay in the total");
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void deadlocks() throws Exception {
        check(THREADS.findDeadlockedThreads() == null, "no deadlock yet");
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch bothHold = new CountDownLatch(2);
        Thread parked = startDaemon(() -> {
            synchronized (monitor) {
                bothHold.countDown();
                await(bothHold);
                lock.lock();
            }
        });
        Thread blocked = startDaemon(() -> {
            lock.lock();
            bothHold.countDown();
            await(bothHold);
            synchronized (monitor) {
                lock.unlock();
            }
        });
        long[] ids = {parked.threadId(), blocked.threadId()}, found;
        while ((found = THREADS.findDeadlockedThreads()) == null) Thread.sleep(5);
        Arrays.sort(found);
        check(Arrays.equals(found, ids), "the deadlocked threads");
        check(THREADS.findMonitorDeadlockedThreads() == null, "the cycle is not of monitors alone");

        ThreadInfo[] infos = THREADS.getThreadInfo(ids, true, true);
        check(infos[0].getThreadState() == Thread.State.WAITING && infos[0].getWaitedCount() > 0, "parked");
        check(infos[1].getThreadState() == Thread.State.BLOCKED && infos[1].getBlockedCount() > 0, "blocked");
        check(infos[0].getLockOwnerId() == ids[1] && infos[1].getLockOwnerId() == ids[0], "owners");
        MonitorInfo[] held = infos[0].getLockedMonitors();
        check(held.length == 1 && held[0].getIdentityHashCode() == System.identityHashCode(monitor), "the held monitor");
        check(held[0].getLockedStackFrame().getMethodName().startsWith("lambda$deadlocks"), "the frame that took it");
        check(infos[1].getLockedMonitors().length == 0 && infos[0].getLockedSynchronizers().length == 0, "nothing else is held");
        check(infos[1].getLockedSynchronizers()[0].toString().equals(infos[0].getLockName()), "the held synchronizer");
        check(THREADS.getThreadInfo(ids[0], 2).getStackTrace().length == 2, "a stack cut short");
        check(THREADS.dumpAllThreads(true, true).length == THREADS.getThreadCount(), "all threads");
    }
}
