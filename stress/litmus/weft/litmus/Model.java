package weft.litmus;

import java.time.Duration;
import java.util.List;

/** Searches the executions that Java's memory model allows. */
final class Model {
    static final List<String> VM_OPTIONS = List.of();

    private Model() {}

    static ModelResult search(Subject subject, Duration budget) {
        throw new UnsupportedOperationException("this VM has no model to search");
    }
}
