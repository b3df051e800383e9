import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

final class Checks {
    static final long PATIENCE_SECONDS = 90;

    private Checks() {}

    static void check(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    static void equal(Object actual, Object expected) {
        check(Objects.equals(actual, expected), actual + " is not " + expected);
    }

    static void contains(String text, String... parts) {
        for (String part : parts) check(text.contains(part), part + "\nis not in\n" + text);
    }

    static void isPrivate(Path file) throws Exception {
        equal(PosixFilePermissions.toString(Files.getPosixFilePermissions(file, LinkOption.NOFOLLOW_LINKS)),
                "rw-------");
    }

    /** For what the VM does a little later, on a thread of its own. */
    static void eventually(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.call()) {
            check(System.nanoTime() < deadline, "never happened: " + what);
            Thread.sleep(20);
        }
    }

    interface Action {
        void run() throws Exception;
    }

    static void fails(String message, Action action) {
        try {
            action.run();
        } catch (Exception e) {
            contains(e.toString(), message);
            return;
        }
        throw new AssertionError("did not fail with: " + message);
    }
}
