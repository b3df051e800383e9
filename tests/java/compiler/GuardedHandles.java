// Compiled code bets on each guarded handle's own history, and gives the right result when the bet is lost.
// modes: default eager

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

public class GuardedHandles {
    record Name(String text, int number) {}

    static final MethodHandle SIGN = sign();

    static boolean isNegative(int value) {
        return value < 0;
    }

    static MethodHandle sign() {
        try {
            MethodHandle test = MethodHandles.lookup().findStatic(
                GuardedHandles.class, "isNegative", MethodType.methodType(boolean.class, int.class));
            return MethodHandles.guardWithTest(test,
                MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, int.class),
                MethodHandles.dropArguments(MethodHandles.constant(int.class, 1), 0, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void check(int value, String text, int number) throws Throwable {
        assert (int) SIGN.invokeExact(value) == (value >> 31 | 1);
        assert new Name("a", 1).equals(new Name(text, number)) == (text == "a" && number == 1);
    }

    public static void main(String[] args) throws Throwable {
        // One test after another changes its outcome.
        for (int i = 0; i < 400_000; i++) {
            check(i > 100_000 && i % 3 == 0 ? -i : i, i > 200_000 && i % 5 == 0 ? "b" : "a",
                i > 300_000 && i % 7 == 0 ? 2 : 1);
        }
    }
}
