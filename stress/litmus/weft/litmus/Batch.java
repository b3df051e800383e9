package weft.litmus;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;

/**
 * The states and results of many runs. What limits a race is cache lines that move between processors, and then
 * allocation. So where {@link Reuse} allows, each actor stores to results of its own, and objects are cleared in place
 * of being made anew.
 */
final class Batch {
    /** How a test's batches are made. */
    static final class Kind {
        private final BoundTest test;
        // Null for what cannot be reused.
        private final Recycler states;
        private final Recycler results;
        private final Recycler[] resultsByActor;

        Kind(BoundTest test) throws IOException, ReflectiveOperationException {
            this.test = test;
            Declaration declaration = test.declaration();
            List<Field> stateFields = Reuse.stateFields(declaration).orElse(null);
            states = stateFields == null ? null : test.glue.recycler(declaration.state(), stateFields);
            List<List<Field>> byActor = Reuse.resultFields(declaration).orElse(null);
            Class<?> result = declaration.result();
            results = byActor == null ? null : test.glue.recycler(result, Reuse.instanceFields(result));
            resultsByActor = new Recycler[test.actorCount()];
            for (int actor = 1; byActor != null && actor < resultsByActor.length; actor++) {
                if (!byActor.get(actor).isEmpty()) {
                    resultsByActor[actor] = test.glue.recycler(result, byActor.get(actor));
                }
            }
        }
    }

    private final Kind kind;
    Object[] states = {};
    /** By actor. Those that have no recycler of their own share the first's. */
    final Object[][] results;

    Batch(Kind kind) {
        this.kind = kind;
        results = new Object[kind.resultsByActor.length][];
    }

    void renew(int size) {
        boolean isSameSize = states.length == size;
        if (isSameSize && kind.states != null) {
            kind.states.clear(states);
        } else {
            states = kind.test.states.make(size);
        }
        if (isSameSize && kind.results != null) {
            kind.results.clear(results[0]);
            return;
        }
        for (int actor = 0; actor < results.length; actor++) {
            boolean hasItsOwn = actor == 0 || kind.resultsByActor[actor] != null;
            results[actor] = hasItsOwn ? kind.test.results.make(size) : results[0];
        }
    }

    /** The results, with what every actor stored. */
    Object[] gather() {
        for (int actor = 1; actor < results.length; actor++) {
            if (kind.resultsByActor[actor] != null) {
                kind.resultsByActor[actor].move(results[actor], results[0]);
            }
        }
        return results[0];
    }
}
