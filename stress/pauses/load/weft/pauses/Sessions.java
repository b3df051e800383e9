package weft.pauses;

import java.util.SplittableRandom;

/** One thread's share of the live set: a table of short lists, which die in no particular order. */
final class Sessions {
    /** An item and its payload, with compressed references. */
    private static final int ITEM_BYTES = 128;
    private static final int PAYLOAD_BYTES = 88;
    private static final int ITEMS_PER_SESSION = 8;
    static final int SESSION_BYTES = ITEMS_PER_SESSION * ITEM_BYTES;
    /** One session in this many replaces one in the table, and the others die at once. */
    private static final int SURVIVAL_ODDS = 10;

    private record Item(Item next, byte[] payload, int owner) {}

    private final Item[] table;
    private final SplittableRandom random;
    private long created;
    /** Keeps a compiler from removing the allocation. */
    Object latest;

    Sessions(long bytes, long seed) {
        table = new Item[Math.toIntExact(Math.max(1, bytes / SESSION_BYTES))];
        random = new SplittableRandom(seed);
        for (int owner = 0; owner < table.length; owner++) {
            table[owner] = build(owner);
        }
    }

    private static Item build(int owner) {
        Item first = null;
        for (int i = 0; i < ITEMS_PER_SESSION; i++) {
            first = new Item(first, new byte[PAYLOAD_BYTES], owner);
            first.payload()[0] = (byte) owner;
        }
        return first;
    }

    void createOne() {
        int owner = random.nextInt(table.length);
        Item session = build(owner);
        latest = session;
        if (++created % SURVIVAL_ODDS == 0) {
            table[owner] = session;
        }
    }

    void readOne() {
        int owner = random.nextInt(table.length);
        int intact = 0;
        for (Item item = table[owner]; item != null; item = item.next()) {
            if (item.owner() == owner && item.payload()[0] == (byte) owner) {
                intact++;
            }
        }
        if (intact != ITEMS_PER_SESSION) {
            throw new IllegalStateException("session " + owner + " is damaged");
        }
    }
}
