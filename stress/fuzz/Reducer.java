import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Leaves statements out of a program for as long as two VMs still disagree about it. */
record Reducer(Path support, Generator.Source program, Batch.Mode reference, Batch.Mode suspect) {
    Set<Statement> needless() throws IOException, InterruptedException {
        Set<Statement> leftOut = Set.of();
        while (true) {
            List<Set<Statement>> singly = new ArrayList<>();
            for (Statement part : program.members().parts(leftOut)) singly.add(union(leftOut, Set.of(part)));
            // What can go by itself can usually go together, so try more and more of those.
            List<Set<Statement>> together = new ArrayList<>();
            for (Set<Statement> attempt : thatStillDiffer(singly)) {
                together.add(together.isEmpty() ? attempt : union(together.getLast(), attempt));
            }
            List<Set<Statement>> successes = thatStillDiffer(together);
            if (successes.isEmpty()) return leftOut;
            leftOut = successes.getLast();
        }
    }

    private static Set<Statement> union(Set<Statement> some, Set<Statement> others) {
        Set<Statement> all = new HashSet<>(some);
        all.addAll(others);
        return all;
    }

    private List<Set<Statement>> thatStillDiffer(List<Set<Statement>> attempts)
        throws IOException, InterruptedException {
        Map<String, Set<Statement>> byName = new LinkedHashMap<>();
        Map<String, String> sources = new LinkedHashMap<>();
        for (Set<Statement> leftOut : attempts) {
            String name = "P" + program.seed() + "_" + byName.size();
            byName.put(name, leftOut);
            sources.put(name, program.text(name, leftOut));
        }
        try (Batch batch = new Batch(support, sources)) {
            Map<String, String> wanted = batch.run(reference).results(), found = batch.run(suspect).results();
            byName.keySet().removeIf(name -> wanted.get(name).equals(found.get(name)));
        }
        return List.copyOf(byName.values());
    }
}
