package weft.litmus;

import java.util.List;
import java.util.Map;

/**
 * What a search found.
 *
 * @param outcomes for each, the lines of its shortest execution; a termination test has TERMINATED, STALE and ERROR
 * @param faults the same for what is no outcome: an exception, a deadlock or an endless loop in any other test
 * @param limit why there may be more, or empty if there is not
 * @param executions how often the test ran
 */
record ModelResult(
        Map<String, List<String>> outcomes, Map<String, List<String>> faults, String limit, long executions) {
    boolean complete() {
        return limit.isEmpty();
    }
}
