import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A piece of a program: text, with lists of statements between. A program stays valid and still ends when any of its
 * statements is left out, which is how {@link Reducer} shrinks it.
 */
final class Statement {
    private final List<String> texts = new ArrayList<>();
    private final List<List<Statement>> bodies = new ArrayList<>();

    Statement(String text) {
        texts.add(text);
    }

    /** Appends a body and the text after it. */
    Statement with(List<Statement> body, String after) {
        bodies.add(body);
        texts.add(after);
        return this;
    }

    /** All that it holds, each before its own parts, except those left out. */
    List<Statement> parts(Set<Statement> leftOut) {
        List<Statement> parts = new ArrayList<>();
        bodies.stream().flatMap(List::stream).filter(part -> !leftOut.contains(part)).forEach(part -> {
            parts.add(part);
            parts.addAll(part.parts(leftOut));
        });
        return parts;
    }

    void write(StringBuilder out, String indent, Set<Statement> leftOut) {
        for (int i = 0; i < texts.size(); i++) {
            texts.get(i).lines().forEach(line -> out.append(indent).append(line).append('\n'));
            if (i == bodies.size()) break;
            for (Statement part : bodies.get(i)) {
                if (!leftOut.contains(part)) part.write(out, indent + "    ", leftOut);
            }
        }
    }
}
