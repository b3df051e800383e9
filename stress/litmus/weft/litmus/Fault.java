package weft.litmus;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Why a test has no outcome: it threw, or hung. */
record Fault(String summary, List<String> details) {
    private static final int MAX_FRAMES = 20;

    static Fault thrown(String thrower, Throwable exception) {
        List<String> details = frames(exception.getStackTrace());
        Set<Throwable> shown = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = exception.getCause(); cause != null && shown.add(cause); cause = cause.getCause()) {
            details.add("caused by " + cause);
            details.addAll(frames(cause.getStackTrace()));
        }
        return new Fault(thrower + " threw " + exception, details);
    }

    static Fault hung(String activity, Thread thread, Duration timeout) {
        return new Fault(activity + " hung: no return within " + timeout.toMillis() / 1000.0 + " s",
                frames(thread.getStackTrace()));
    }

    /** The frames above Weft's own. */
    private static List<String> frames(StackTraceElement[] stack) {
        List<String> lines = new ArrayList<>();
        for (StackTraceElement frame : stack) {
            String owner = frame.getClassName();
            if (owner.contains("$Litmus") || owner.startsWith("weft.litmus.") || lines.size() == MAX_FRAMES) {
                break;
            }
            lines.add("at " + frame);
        }
        return lines;
    }

    void send(Channel channel) throws IOException {
        channel.send("fault", summary, details);
    }
}
