// Seeded call trees that yield, park and throw at random depths must compute what they do on a platform thread, and see
// the same stacks. Their frames hold every kind of value, and locks.
// modes: default interpreter eager stress cycles deoptimize colored
// flags: -Xmx48m -Xmn2m
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;

public class RandomYields {
    static final int THREADS = 12, STEPS = 2500, DEEPEST = 150;
    static final MethodHandle STEP = findStep();
    static final ScopedValue<Integer> BOUND = ScopedValue.newInstance();
    static final ThreadLocal<Long> SEED = new ThreadLocal<>();

    record Box(long value, Box next) {}

    static final class Escape extends RuntimeException {
        private static final long serialVersionUID = 1;
        final int depth;

        Escape(int depth) {
            super(null, null, false, false);
            this.depth = depth;
        }
    }

    final long seed;
    final SplittableRandom random;
    int steps, target, bound = -1;

    RandomYields(long seed) {
        this.seed = seed;
        random = new SplittableRandom(seed);
    }

    static MethodHandle findStep() {
        try {
            return MethodHandles.lookup().findVirtual(RandomYields.class, "step", MethodType.methodType(long.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    void pause(int depth) {
        int choice = random.nextInt(100);
        if (!Thread.currentThread().isVirtual()) return;
        if (choice < 30) Thread.yield();
        else if (choice == 30) LockSupport.parkNanos(1);
        assert SEED.get() == seed && BOUND.orElse(-1) == bound;
        if (choice != 31) return;
        long walked = StackWalker.getInstance().walk(all -> all.filter(f -> f.getMethodName().equals("step")).count());
        long traced = Arrays.stream(new Throwable().getStackTrace()).filter(e -> e.getMethodName().equals("step")).count();
        assert walked == depth + 1 && traced == walked : walked + " and " + traced + " frames at depth " + depth;
    }

    long step(int depth) {
        long sum = depth;
        pause(depth);
        if (depth == target) target = random.nextInt(random.nextInt(8) == 0 ? DEEPEST : depth + 4);
        if (depth > target && random.nextInt(40) == 0) throw new Escape(target);
        while (depth < target && steps++ < STEPS) {
            try {
                sum = sum * 31 + descend(depth + 1);
            } catch (Escape escape) {
                if (escape.depth < depth) throw escape;
                sum += 7;
            }
            pause(depth);
        }
        return sum;
    }

    long descend(int depth) {
        return switch (random.nextInt(9)) {
            case 0 -> Double.doubleToLongBits(withDoubles(depth, random.nextDouble(), (float) random.nextDouble()));
            case 1 -> withBoxes(depth, new Box(depth, new Box(steps, null))).value;
            case 2 -> withLocks(depth, new Object());
            case 3 -> throughHandle(depth);
            case 4 -> ((IntToLongFunction) this::step).applyAsLong(depth);
            case 5 -> withBinding(depth);
            case 6 -> withManyArguments(depth, 1L << 40, "a" + depth, 3.5, new int[] {steps}, -1L, null, 'c', new Box(9, null));
            case 7 -> withoutResult(depth, new long[1]);
            default -> step(depth);
        };
    }

    double withDoubles(int depth, double a, float b) { return a * 3 + (b + step(depth) % 1000) * a; }

    Box withBoxes(int depth, Box box) {
        Box local = new Box(box.value * 5, box);
        return new Box(step(depth) + local.value + local.next.next.value, local);
    }

    synchronized long withLocks(int depth, Object lock) {
        try {
            synchronized (lock) {
                long result = step(depth);
                assert Thread.holdsLock(lock) && Thread.holdsLock(this);
                return result;
            }
        } finally {
            assert !Thread.holdsLock(lock);
        }
    }

    long throughHandle(int depth) {
        try {
            return (long) STEP.invokeExact(this, depth);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    long withBinding(int depth) {
        int outer = bound;
        try {
            bound = depth;
            return ScopedValue.where(BOUND, depth).call(() -> step(depth));
        } finally {
            bound = outer;
        }
    }

    long withManyArguments(int depth, long a, String b, double c, int[] d, long e, Object f, char g, Box h) {
        return a + step(depth) + b.hashCode() + (long) c + d[0] + e + (f == null ? g : 0) + h.value;
    }

    long withoutResult(int depth, long[] out) {
        store(depth, out);
        return out[0];
    }

    void store(int depth, long[] out) { out[0] = step(depth); }

    static FutureTask<Long> start(Thread.Builder builder, long seed) {
        FutureTask<Long> task = new FutureTask<>(() -> {
            SEED.set(seed);
            RandomYields tree = new RandomYields(seed);
            long sum = 0;
            while (tree.steps < STEPS) sum = sum * 31 + tree.step(0);
            assert !Thread.holdsLock(tree);
            return sum;
        });
        builder.start(task);
        return task;
    }

    public static void main(String[] args) throws Exception {
        long first = args.length > 0 ? Long.parseLong(args[0]) : 1;
        List<FutureTask<Long>> tasks = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) tasks.add(start(Thread.ofVirtual(), first + i));
        for (FutureTask<Long> task : tasks) task.get();
        for (int i = 0; i < THREADS; i++) {
            long expected = start(Thread.ofPlatform(), first + i).get();
            assert tasks.get(i).get() == expected : "seed " + (first + i);
        }
    }
}
