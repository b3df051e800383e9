package weft.litmus;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Serves the requests of {@code weft litmus}, which kills this VM when it has no more. */
final class Main {
    private Main() {}

    public static void main(String[] args) {
        try {
            Channel channel = new Channel();
            while (true) {
                channel.send("ready");
                serve(channel.receive(), channel);
            }
        } catch (Throwable e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1); // A test may have left threads and shutdown hooks behind.
        }
    }

    private static void serve(List<String> request, Channel channel)
            throws IOException, InterruptedException, ReflectiveOperationException {
        if (request.get(0).equals("find")) {
            new Finder(channel).find(Path.of(request.get(1)), request.get(2), request.get(3), paths(request, 4));
            return;
        }
        Duration budget = Duration.ofMillis(Long.parseLong(request.get(2)));
        Duration timeout = Duration.ofMillis(Long.parseLong(request.get(3)));
        BoundTest test;
        try {
            ClassLoader loader = new TestLoader(paths(request, 4));
            Thread.currentThread().setContextClassLoader(loader);
            test = new BoundTest(Declaration.read(Class.forName(request.get(1), true, loader)));
        } catch (Malformed | ReflectiveOperationException | LinkageError e) {
            Fault.thrown("loading the test", e).send(channel);
            return;
        }
        switch (request.get(0)) {
            case "hardware" -> {
                Tally tally = test.isTermination()
                        ? Termination.run(test, budget, timeout)
                        : Race.run(test, budget, timeout);
                tally.send(test.declaration().expectations(), channel);
            }
            case "model" -> ModelJob.run(test, budget, channel);
            default -> throw new IllegalArgumentException("unknown request " + request);
        }
    }

    private static List<Path> paths(List<String> request, int from) {
        List<Path> paths = new ArrayList<>();
        for (String field : request.subList(from, request.size())) {
            paths.add(Path.of(field));
        }
        return paths;
    }
}
