import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServerConnection;
import javax.management.Notification;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.openmbean.CompositeData;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import jdk.internal.agent.ConnectorAddressLink;

/** Usage: RemoteBeans COLLECTOR. Connects as JConsole and VisualVM do, and reads what they read. */
final class RemoteBeans {
    private final CollectorNames names;
    private final RunningVm vm;
    private final MBeanServerConnection server;

    private RemoteBeans(CollectorNames names, RunningVm vm, MBeanServerConnection server) {
        this.names = names;
        this.vm = vm;
        this.server = server;
    }

    public static void main(String[] args) throws Exception {
        CollectorNames names = CollectorNames.of(args[0]);
        try (RunningVm vm = new RunningVm(names.flag())) {
            vm.ask("use-loopback");
            vm.ask("deadlock");
            vm.awaitCounters();
            String address = vm.attach().startLocalManagementAgent();
            Checks.eventually("the address in the counters",
                    () -> address.equals(ConnectorAddressLink.importFrom(Integer.parseInt(vm.pid))));
            try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(address))) {
                RemoteBeans beans = new RemoteBeans(names, vm, connector.getMBeanServerConnection());
                beans.notifications();
                beans.everyAttribute();
                beans.threadsAndRuntime();
                beans.commands();
                beans.options();
            }
            vm.finish();
        }
    }

    private BlockingQueue<Notification> listenTo(String name) throws Exception {
        BlockingQueue<Notification> queue = new LinkedBlockingQueue<>();
        server.addNotificationListener(new ObjectName(name), (notification, _) -> queue.add(notification), null, null);
        return queue;
    }

    private static Notification next(BlockingQueue<Notification> queue) throws Exception {
        Notification notification = queue.poll(Checks.PATIENCE_SECONDS, TimeUnit.SECONDS);
        Checks.check(notification != null, "No notification");
        return notification;
    }

    private void notifications() throws Exception {
        final int size = 16 << 20;
        String collectorName = "java.lang:type=GarbageCollector,name=" + names.wholeHeap();
        MemoryPoolMXBean pool = ManagementFactory.newPlatformMXBeanProxy(
                server, "java.lang:type=MemoryPool,name=" + names.oldPool(), MemoryPoolMXBean.class);
        BlockingQueue<Notification> collections = listenTo(collectorName),
                                    thresholds = listenTo("java.lang:type=Memory");
        pool.setUsageThreshold(size);
        pool.setCollectionUsageThreshold(size);
        vm.ask("keep " + size);
        long before = System.currentTimeMillis();
        for (int i = 0; i < 3; i++) vm.command("GC.run");

        long count = ManagementFactory.newPlatformMXBeanProxy(server, collectorName, GarbageCollectorMXBean.class)
                             .getCollectionCount();
        int asked = 0;
        for (long id = 0; id < count; ) {
            Notification notification = next(collections);
            var told = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
            GcInfo info = told.getGcInfo();
            Checks.check(id == 0 || info.getId() == id + 1, "Each collection is told once, in order");
            id = info.getId();
            if (!told.getGcCause().equals("System.gc()")) continue;
            asked++;
            Checks.equal(told.getGcName(), names.wholeHeap());
            Checks.check(
                    info.getMemoryUsageAfterGc().get(names.oldPool()).getUsed() >= size, info.getMemoryUsageAfterGc());
            Checks.check(info.getStartTime() > 0 && info.getDuration() >= 0, "Times since the start");
            Checks.check(
                    Math.abs(notification.getTimeStamp() - before) < 1000 * Checks.PATIENCE_SECONDS, "The time stamp");
        }
        Checks.equal(asked, 3);

        Set<String> types = new TreeSet<>();
        while (types.size() < 2) {
            Notification notification = next(thresholds);
            MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) notification.getUserData());
            Checks.check(
                    info.getPoolName().equals(names.oldPool()) && info.getUsage().getUsed() >= size, info.getUsage());
            types.add(notification.getType());
        }
        Checks.check(pool.getUsageThresholdCount() == 1 && pool.isCollectionUsageThresholdExceeded(),
                pool.getUsageThresholdCount() + " crossings; " + pool.getCollectionUsage());
    }

    private void everyAttribute() throws Exception {
        Set<String> types = new TreeSet<>();
        for (ObjectName name : server.queryNames(null, null)) {
            types.add(name.getKeyProperty("type"));
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    // Weft does not time contention. HotSpot refuses the others as well.
                    boolean isOptional = attribute.getName().matches(
                            ".*Threshold.*|BootClassPath|ThreadContentionMonitoringEnabled");
                    if (!isOptional || !(e.getCause() instanceof UnsupportedOperationException)) throw e;
                }
            }
        }
        Checks.check(types.containsAll(List.of("ClassLoading", "DiagnosticCommand", "GarbageCollector",
                             "HotSpotDiagnostic", "Memory", "MemoryPool", "OperatingSystem", "Runtime", "Threading")),
                types);
        if (!Boolean.getBoolean("weft.interprets")) {
            ObjectName compiler = new ObjectName("java.lang:type=Compilation");
            Checks.check((long) server.getAttribute(compiler, "TotalCompilationTime") > 0, "The time to compile");
        }
    }

    private void threadsAndRuntime() throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class);
        Checks.equal(runtime.getPid(), vm.process.pid());
        Checks.equal(runtime.getInputArguments(), List.of("-Xmx64m", names.flag()));
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class);
        ThreadInfo[] deadlocked = threads.getThreadInfo(threads.findDeadlockedThreads(), true, true);
        Checks.equal(Arrays.stream(deadlocked).map(ThreadInfo::getLockOwnerName).sorted().toList(),
                List.of("blocked", Subject.PARKED_NAME));
    }

    private void commands() throws Exception {
        ObjectName bean = new ObjectName("com.sun.management:type=DiagnosticCommand");
        List<String> operations =
                Arrays.stream(server.getMBeanInfo(bean).getOperations()).map(MBeanOperationInfo::getName).toList();
        Checks.check(!operations.contains("gcHeapDump") && !operations.contains("managementagentStart"), operations);
        String[] signature = {String[].class.getName()};
        Checks.contains((String) server.invoke(bean, "vmVersion", null, null), "Weft 64-Bit Server VM version");
        Checks.contains((String) server.invoke(bean, "threadPrint", new Object[] {new String[] {"-l"}}, signature),
                Subject.PARKED_NAME, "Locked ownable synchronizers");
        Checks.fails("Unknown argument '-x'",
                () -> server.invoke(bean, "threadPrint", new Object[] {new String[] {"-x"}}, signature));
    }

    private void options() throws Exception {
        HotSpotDiagnosticMXBean diagnostic = ManagementFactory.getPlatformMXBean(server, HotSpotDiagnosticMXBean.class);
        diagnostic.setVMOption("HeapDumpPath", "some where");
        diagnostic.setVMOption("HeapDumpGzipLevel", "3");
        diagnostic.setVMOption("HeapDumpOnOutOfMemoryError", "true");
        Checks.equal(diagnostic.getDiagnosticOptions().stream().filter(o -> o.getName().startsWith("HeapDump"))
                        .map(VMOption::getValue).toList(),
                List.of("true", "some where", "3"));
        Checks.equal(diagnostic.getVMOption("HeapDumpPath").getOrigin(), VMOption.Origin.MANAGEMENT);
        Checks.fails("outside the allowed range", () -> diagnostic.setVMOption("HeapDumpGzipLevel", "10"));
        Checks.fails("not writeable", () -> diagnostic.setVMOption("MaxHeapSize", "1"));
        Checks.fails("No such file or directory", () -> diagnostic.dumpHeap("missing/dump.hprof", true));
    }
}
