// The errors of an exhausted stack or heap have messages and traces, and leave the library's locks whole (JEP 270).
// flags: -Xmx24m
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

public class ExhaustionErrors {
    static final ReentrantLock lock = new ReentrantLock();
    static int held;

    static void recurse() { recurse(); }

    /** Tries to lock at every distance from the end of the stack. An attempt that fails must not have taken the lock. */
    static void lockWhileUnwinding() {
        try {
            lockWhileUnwinding();
        } catch (StackOverflowError e) {
            // Go on from the deepest frame.
        }
        if (held < 200) {
            lock.lock();
            held++;
        }
    }

    static void fill(List<long[]> chunks) { while (true) chunks.add(new long[100]); }

    static void expect(Error error, String message, String method) {
        assert message == null ? error.getMessage() == null : message.equals(error.getMessage()) : error;
        assert error.getStackTrace()[0].getMethodName().equals(method) || method.isEmpty() : List.of(error.getStackTrace());
    }

    static Error failureOf(Runnable action) {
        try {
            action.run();
        } catch (VirtualMachineError e) {
            return e;
        }
        throw new AssertionError("nothing was thrown");
    }

    static Object allocate(int length) { return new long[length]; }

    public static void main(String[] args) {
        Error overflow = failureOf(ExhaustionErrors::recurse);
        expect(overflow, null, "recurse");
        assert overflow.getStackTrace().length == 1024;

        lock.lock();
        lock.unlock();
        lockWhileUnwinding();
        assert lock.getHoldCount() == held : lock.getHoldCount() + " holds for " + held + " successes";

        expect(failureOf(() -> allocate(Integer.MAX_VALUE)), "Requested array size exceeds VM limit", "allocate");
        for (int i = 0; i < 10; i++) expect(failureOf(() -> allocate(1 << 28)), "Java heap space", "allocate");
        expect(failureOf(() -> fill(new ArrayList<>())), "Java heap space", "");
    }
}
