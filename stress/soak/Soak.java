import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Usage: Soak SEED
 *
 * <p>The mixed load of stress/run-soak; see docs/soak.md. Each load repeats a short round that checks its own result,
 * on a thread of its own. The standard input steers it, a word a line: "rounds" and "sample" are each answered by a
 * line of figures, and the end of the input ends the run.
 */
public final class Soak {
    interface Load {
        void round(SplittableRandom random) throws Exception;
    }

    /** A round shares it. A sample takes it alone, so that what the rounds hold for a while is not in the figures. */
    private static final ReadWriteLock ROUNDS_RUN = new ReentrantReadWriteLock(true);
    private static final Map<String, Long> ROUNDS = new ConcurrentSkipListMap<>();

    private Soak() {}

    static void require(boolean holds, String what) { RandomMutator.require(holds, what); }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            require(false, thread + " has thrown");
        });
        SplittableRandom random = RandomMutator.prepare(Long.parseLong(args[0]));
        List<RandomMutator.Mutator> mutators =
            List.of(new RandomMutator.Mutator(0, random.split()), new RandomMutator.Mutator(1, random.split()));
        Map<String, Load> loads = new TreeMap<>(Map.of(
            "graph-1", _ -> mutators.get(0).round(),
            "graph-2", _ -> mutators.get(1).round(),
            "locks", ThreadLoads::transferUnderLocks,
            "platform-threads", ThreadLoads::churnPlatformThreads,
            "virtual-threads", ThreadLoads::churnVirtualThreads,
            "loaders", ClassLoads::hostTenant,
            "hidden-classes", ClassLoads::defineHiddenClasses));
        loads.forEach((name, load) -> start(name, load, random.split()));

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String request; (request = input.readLine()) != null;) {
            answer(request, request.equals("sample") ? sampleAtRest() : ROUNDS);
        }
        ROUNDS_RUN.writeLock().lock();
        for (RandomMutator.Mutator mutator : mutators) mutator.checkAll();
        RandomMutator.checkShared();
        answer("rounds", ROUNDS);
        answer("totals", Gauges.totals());
    }

    private static void start(String name, Load load, SplittableRandom random) {
        ROUNDS.put(name, 0L);
        Thread.ofPlatform().name(name).daemon().start(() -> {
            while (true) {
                ROUNDS_RUN.readLock().lock();
                try {
                    load.round(random);
                    ROUNDS.merge(name, 1L, Long::sum);
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                } finally {
                    ROUNDS_RUN.readLock().unlock();
                }
            }
        });
    }

    @SuppressWarnings("removal")
    private static Map<String, Long> sampleAtRest() throws Exception {
        ROUNDS_RUN.writeLock().lock();
        try {
            // The second collection frees what waited for a finalizer or a cleaner.
            System.gc();
            System.runFinalization();
            System.gc();
            return Gauges.sample();
        } finally {
            ROUNDS_RUN.writeLock().unlock();
        }
    }

    private static void answer(String request, Map<String, Long> figures) {
        StringBuilder line = new StringBuilder("soak ").append(request);
        figures.forEach((name, value) -> line.append(' ').append(name).append('=').append(value));
        // In one write, so that the compiler's log cannot split the line.
        System.out.print(line.append('\n'));
    }
}
