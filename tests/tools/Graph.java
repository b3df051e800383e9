import java.lang.reflect.Array;
import java.util.Random;

/** Objects with fields and elements of every type, which a seed determines. Both sides of a heap dump build them. */
final class Graph {
    static class Base {
        // Its subclass has a field of the same name.
        int number;
        byte small;
        Node inherited;
    }

    static final class Node extends Base {
        boolean truth;
        char letter;
        short half;
        int number;
        long wide;
        float single;
        double real;
        Node next;
        Object array;
    }

    static long lastSeed;

    final Node[] nodes = new Node[3000];
    // Larger than a segment of the file.
    final long[] large = new long[200_000];

    Graph(long seed) {
        lastSeed = seed;
        Random random = new Random(seed);
        for (int i = 0; i < nodes.length; i++) nodes[i] = new Node();
        for (int i = 0; i < large.length; i++) large[i] = random.nextLong();
        for (int i = 0; i < nodes.length; i++) {
            Node node = nodes[i];
            ((Base) node).number = random.nextInt();
            node.small = (byte) random.nextInt();
            node.inherited = pick(random);
            node.truth = random.nextBoolean();
            node.letter = (char) random.nextInt();
            node.half = (short) random.nextInt();
            node.number = i;
            node.wide = random.nextLong();
            node.single = random.nextFloat();
            node.real = random.nextGaussian();
            node.next = pick(random);
            node.array = makeArray(random);
        }
    }

    private Node pick(Random random) {
        return random.nextInt(10) == 0 ? null : nodes[random.nextInt(nodes.length)];
    }

    private Object makeArray(Random random) {
        Class<?>[] types = {boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class,
                double.class, Node.class};
        int kind = random.nextInt(types.length);
        Object array = Array.newInstance(types[kind], random.nextInt(6));
        for (int i = 0; i < Array.getLength(array); i++) {
            Object[] values = {random.nextBoolean(), (byte) random.nextInt(), (char) random.nextInt(),
                    (short) random.nextInt(), random.nextInt(), random.nextLong(), random.nextFloat(),
                    random.nextGaussian(), pick(random)};
            Array.set(array, i, values[kind]);
        }
        return array;
    }
}
