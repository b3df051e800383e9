import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * The random choices of one program. It uses only some of the features: with all of them in every loop, the compiler
 * would find little to optimise.
 */
final class Choices {
    enum Feature {
        CONVERSIONS, DIVISION, MATH, FIELDS, BRANCHES, SWITCHES, EXITS, EXCEPTIONS, ODD_LOOPS, VECTORS, BULK, OBJECTS,
        BOXES, LOCKS, CALLS, LAMBDAS, HELPERS
    }

    final List<Primitive> elementTypes = new ArrayList<>();
    /** The largest factor by which an index multiplies a counter. */
    final int stretch;

    private final SplittableRandom random;
    private final Set<Feature> features = EnumSet.noneOf(Feature.class);
    private int names;

    Choices(long seed) {
        random = new SplittableRandom(seed).split();
        int sparsity = between(2, 5);
        for (Feature feature : Feature.values()) {
            if (oneIn(feature == Feature.VECTORS || feature == Feature.OBJECTS ? 2 : sparsity)) features.add(feature);
        }
        for (int count = between(1, 2); count > 0; count--)
            elementTypes.add(oneIn(4) ? Primitive.INT : of(Primitive.values()));
        stretch = oneIn(4) ? between(2, 3) : 1;
    }

    boolean has(Feature feature) {
        return features.contains(feature);
    }

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    /** Both ends included. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    long bits() {
        return random.nextLong() >> random.nextInt(64);
    }

    <T> T of(T[] options) {
        return options[random.nextInt(options.length)];
    }

    <T> T of(List<T> options) {
        return options.get(random.nextInt(options.size()));
    }

    /** One of the texts that commas and spaces separate. */
    String word(String options) {
        return of(options.split(", "));
    }

    String newName(String prefix) {
        return prefix + names++;
    }
}
