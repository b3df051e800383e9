import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The variables of the method that is being written, and the loops around the current place. A variable is declared at
 * the method's start once something uses it, and its last value goes into the method's result.
 */
final class Scope {
    /**
     * A loop around the current place.
     *
     * @param counter its variable, of any integer type
     * @param index an int that follows the counter and is a valid index while the inputs are calm
     * @param hasSlack whether the index stays valid when stretched, or when up to 16 is added
     */
    record Loop(String label, String counter, String index, boolean hasSlack) {}

    final List<Loop> loops = new ArrayList<>();
    final boolean isHelper;
    /** About how often the current place runs in one call, at most. */
    int weight = 1;

    private final Choices choices;
    private final Map<String, String> declarations = new LinkedHashMap<>();
    private final List<String> observations = new ArrayList<>();

    Scope(Choices choices, boolean isHelper) {
        this.choices = choices;
        this.isHelper = isHelper;
    }

    private String declare(String type, String name, String initial, String observation) {
        boolean isNew = declarations.putIfAbsent(name, type + " " + name + " = " + initial + ";") == null;
        if (isNew && observation != null) observations.add(observation.replace("#", name));
        return name;
    }

    /** A copy of a field of the inputs, which nothing assigns. */
    String input(String name) {
        String type = switch (name) {
            case "origin", "noise" -> "long";
            case "rare", "coin" -> "boolean";
            default -> "int";
        };
        return declare(type, name, "this." + name, null);
    }

    String local(Primitive type) {
        int number = choices.between(0, type == Primitive.INT ? 2 : type == Primitive.LONG ? 1 : 0);
        String initial = choices.oneIn(3) ? String.valueOf(number) : isHelper ? "x" : "this.noise >> " + number;
        return declare(type.toString(), type.toString().charAt(0) + String.valueOf(number), type.cast(initial),
            type.observed("#"));
    }

    /** One of the two arrays that hold the element type at this place in {@link Choices#elementTypes}. */
    String array(int typeIndex) {
        return array(typeIndex, choices.between(0, 1));
    }

    String array(int typeIndex, int which) {
        int slot = 2 * typeIndex + which;
        String type = choices.elementTypes.get(typeIndex) + "[]";
        return declare(type, "a" + slot, "(" + type + ") arrays[" + slot + "]", null);
    }

    /** One of two segments, or a buffer over it. */
    String memory(boolean isSegment, boolean isOnHeap, int which) {
        String name = (isOnHeap ? "heap" : "raw") + which, segment = "segment(" + isOnHeap + ", " + which + ")";
        if (isSegment) return declare("java.lang.foreign.MemorySegment", name, segment, null);
        String order = choices.oneIn(3) ? "" : ".order(java.nio.ByteOrder.LITTLE_ENDIAN)";
        return declare("java.nio.ByteBuffer", name + "Buffer", segment + ".asByteBuffer()" + order, null);
    }

    /** Not null, unless it comes from the inputs. */
    String cell() {
        int number = choices.between(0, 2);
        String initial = number < 2 ? isHelper && number == 0 ? "passed" : "new Cell(this.low, null)" : "this.cell";
        return declare("Cell", "cell" + number, initial, "# == null ? 0 : #.hash() + (# == escaped ? 1 : 0)");
    }

    /** Of four elements. */
    String smallArray() {
        return declare("int[]", "small" + choices.between(0, 1), "new int[4]", "#[0] + #[1] * 3 + #[2] * 5 + #[3] * 7");
    }

    String pair() {
        return declare("Pair", "pair", "new Pair(1, this.noise)", "#.first() + #.second()");
    }

    String box(Primitive type) {
        String name = type.toString();
        String box = switch (type) {
            case INT -> "Integer";
            case CHAR -> "Character";
            default -> Character.toUpperCase(name.charAt(0)) + name.substring(1);
        };
        return declare(box, name + "Box", type.cast("this.n"), type.observed("#"));
    }

    String shape() {
        boolean isGiven = choices.oneIn(2);
        return declare("Shape", isGiven ? "given" : "made", isGiven ? "this.shape" : "new Shape()", "#.size");
    }

    String scaler() {
        return declare("Scaler", "scaler", "this.shape", "#.scale(5)");
    }

    String prologue() {
        return String.join("\n", declarations.values());
    }

    String epilogue() {
        StringBuilder text = new StringBuilder("long result = 0;\n");
        for (String observation : observations)
            text.append("result = result * 31 + (").append(observation).append(");\n");
        return text.append("return result;").toString();
    }
}
