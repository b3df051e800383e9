package weft.litmus;

import java.util.Arrays;

/** Counts one thread's results by {@code equals}, so that few of them need to be turned into text. */
final class Histogram {
    private static final int SLOT_BITS = 10;
    private static final int SLOTS = 1 << SLOT_BITS;

    // An open-addressed table, emptied into the tally when half full.
    private final Object[] results = new Object[SLOTS];
    private final long[] counts = new long[SLOTS];
    private int used;
    private final Tally spelled = new Tally();

    /** A result that is kept is replaced in the batch by a new one. */
    void addAll(Object[] batch, Maker maker) {
        for (int i = 0; i < batch.length; i++) {
            Object result = batch[i];
            int slot = result.hashCode() * 0x9E3779B9 >>> -SLOT_BITS;
            while (results[slot] != null && !results[slot].equals(result)) {
                slot = (slot + 1) % SLOTS;
            }
            if (counts[slot]++ == 0) {
                results[slot] = result;
                batch[i] = maker.make();
                if (++used == SLOTS / 2) {
                    spell();
                }
            }
        }
    }

    /** A lower bound. */
    int distinctOutcomes() {
        return spelled.counts.size();
    }

    Tally spell() {
        for (int slot = 0; slot < SLOTS; slot++) {
            if (results[slot] != null) {
                spelled.add(String.valueOf(results[slot]), counts[slot]);
            }
        }
        Arrays.fill(results, null);
        Arrays.fill(counts, 0);
        used = 0;
        return spelled;
    }
}
