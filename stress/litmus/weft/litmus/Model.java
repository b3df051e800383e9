package weft.litmus;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Searches the executions that Java's memory model allows. The search is the VM's; see runtime/model/. */
final class Model {
    static final List<String> VM_OPTIONS = List.of("-XX:+ObserveActions", "--enable-native-access=ALL-UNNAMED");

    private final Subject subject;

    private Model(Subject subject) {
        this.subject = subject;
    }

    @SuppressWarnings("restricted")
    static ModelResult search(Subject subject, Duration budget) {
        System.load(Path.of(System.getProperty("java.home"), "lib", "server", "libjvm.so").toString());
        Thread[] threads = new Thread[subject.actorCount() + 1];
        Arrays.setAll(threads, i -> new Thread(i < subject.actorCount() ? subject.actorName(i) : "arbiter"));
        String[][] rows = new Model(subject).explore(threads, budget.toNanos());

        Map<String, List<String>> outcomes = new TreeMap<>();
        Map<String, List<String>> faults = new TreeMap<>();
        for (String[] row : Arrays.asList(rows).subList(1, rows.length)) {
            List<String> execution = List.of(row).subList(2, row.length);
            if (row[0].equals("completed")) {
                outcomes.put(row[1], execution);
            } else if (subject.isTermination()) {
                outcomes.merge(row[0].equals("threw") ? "ERROR" : "STALE", execution,
                        (one, other) -> one.size() <= other.size() ? one : other);
            } else {
                faults.put(row[1], execution);
            }
        }
        return new ModelResult(outcomes, faults, rows[0][0], Long.parseLong(rows[0][1]));
    }

    /**
     * Calls the three methods below, again and again, as the given threads: one for each actor, and one for the rest.
     * None has been started. The first row is the limit and the number of runs. Each other is how a run ended
     * (completed, threw or stuck), what to call that, and the lines of the execution.
     */
    private native String[][] explore(Thread[] threads, long nanos);

    private Object newRun() throws Throwable {
        return subject.newRun();
    }

    private void act(Object run, int actor) throws Throwable {
        subject.act(run, actor);
    }

    private String outcome(Object run) throws Throwable {
        return subject.isTermination() ? "TERMINATED" : subject.outcome(run);
    }
}
