package tenant0000000000;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/**
 * An application in small, defined anew for each loader. It links what frameworks link, gets a loop compiled, and then
 * breaks the compiler's bets one by one while that loop is on the stack.
 */
public final class Tenant implements LongConsumer {
    private static final int STEPS = 2000, CALLS_PER_BET = 24;
    private static final MethodHandle ADD_NOTHING = MethodHandles.constant(long.class, 0L);
    private static final MutableCallSite SITE = new MutableCallSite(ADD_NOTHING);
    private static final MethodHandle SITE_INVOKER = SITE.dynamicInvoker();
    private static final ClassValue<Object> NOTES = new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> type) { return type.getName(); }
    };

    private enum Surprise { NONE, SUBCLASS, TARGET, BRANCH, NULL, RANGE }

    /** What the proxy implements. */
    public interface Service {
        long serve(long request);
    }

    record Pair(long first, long second) {}

    static class Rule {
        long apply(long value) { return value + 1; }
    }

    /** Loaded only by name, so that Rule has no subclass until then. */
    static final class DoubleRule extends Rule {
        @Override
        long apply(long value) { return value + 2; }
    }

    private Rule rule;
    private long[] ones;
    private boolean escapes;
    private Pair escaped;

    public Tenant() {}

    @Override
    public void accept(long seed) {
        link(seed);
        SplittableRandom random = new SplittableRandom(seed);
        for (int bet = 0; bet < 3; bet++) {
            for (int call = 0; call < CALLS_PER_BET; call++) {
                run(Surprise.NONE, STEPS);
                // Lets the compiler catch up.
                if (call % 8 == 0) LockSupport.parkNanos(500_000);
            }
            run(Surprise.values()[random.nextInt(1, Surprise.values().length)], random.nextInt(STEPS));
        }
    }

    private void link(long seed) {
        Service twice = request -> 2 * request;
        Service proxy = (Service) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Service.class},
            (_, method, arguments) -> method.invoke(twice, arguments));
        require(proxy.serve(seed) == 2 * seed, "a proxy");
        for (Object value : List.of(new Pair(seed, 1), Surprise.NONE)) {
            String text = switch (value) {
                case Pair(long first, long second) -> "Pair[first=" + first + ", second=" + second + "]";
                default -> "NONE";
            };
            require(text.intern() == value.toString().intern(), "a pattern, a record or a concatenation");
        }
        require(NOTES.get(Pair.class).equals(Pair.class.getName()), "a class value");
        StackWalker.StackFrame top = StackWalker.getInstance().walk(frames -> frames.findFirst()).orElseThrow();
        require(top.getMethodName().equals("link"), "a stack walk");
    }

    /** Each step adds 2 until the surprise, and 3 from then on. */
    private void run(Surprise surprise, int onset) {
        if (SITE.getTarget() != ADD_NOTHING) SITE.setTarget(ADD_NOTHING);
        rule = new Rule();
        ones = new long[] {1, 1};
        escapes = false;
        escaped = null;
        require(loop(surprise, onset) == 3L * STEPS - onset, "a loop surprised by " + surprise + " at step " + onset);
        require(surprise != Surprise.BRANCH || escaped.second() == STEPS - 1, "an object that had been eliminated");
    }

    private long loop(Surprise surprise, int onset) {
        long sum = 0;
        for (int step = 0; step < STEPS; step++) {
            Pair pair = new Pair(sum, step);
            synchronized (pair) {
                if (step == onset) spring(surprise);
                sum = rule.apply(pair.first()) + callSite();
                if (escapes) {
                    escaped = pair;
                    sum++;
                }
                try {
                    sum += ones[step & 1] * ones[0];
                } catch (NullPointerException | ArrayIndexOutOfBoundsException e) {
                    sum += 2;
                }
            }
        }
        return sum;
    }

    private void spring(Surprise surprise) {
        switch (surprise) {
            case SUBCLASS -> rule = loadDoubleRule();
            case TARGET -> SITE.setTarget(MethodHandles.constant(long.class, 1L));
            case BRANCH -> escapes = true;
            case NULL -> ones = null;
            default -> ones = new long[0];
        }
    }

    private static long callSite() {
        try {
            return (long) SITE_INVOKER.invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static Rule loadDoubleRule() {
        try {
            return (Rule) Class.forName(Tenant.class.getName() + "$DoubleRule").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void require(boolean holds, String what) {
        if (!holds) throw new AssertionError("wrong result from " + what);
    }
}
