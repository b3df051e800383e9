package weft.litmus;

import java.util.List;
import java.util.Map;

/**
 * What a search found.
 *
 * @param outcomes for each, the lines of its shortest execution
 * @param limit what cut the search short, unless it is complete
 */
record ModelResult(Map<String, List<String>> outcomes, boolean complete, String limit, long executions) {}
