package weft.litmus;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Searches a test's executions, and reports what was found. */
final class ModelJob {
    private ModelJob() {}

    static void run(BoundTest test, Duration budget, Channel channel) throws IOException {
        long start = System.nanoTime();
        ModelResult result = Model.search(test, budget);
        long nanos = System.nanoTime() - start;
        Expectations expectations = test.declaration().expectations();
        for (Map.Entry<String, List<String>> entry : result.outcomes().entrySet()) {
            channel.send("reached", entry.getKey(), expectations.ruleFor(entry.getKey()), entry.getValue());
        }
        for (Map.Entry<String, List<String>> entry : result.faults().entrySet()) {
            new Fault(entry.getKey(), entry.getValue()).send(channel);
        }
        channel.send("searched", nanos, result.complete(), result.limit(), result.executions());
    }
}
