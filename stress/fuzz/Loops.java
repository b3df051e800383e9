import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Writes loops. Every one ends soon, whatever the inputs and the body are. */
final class Loops {
    /** How often the innermost body may run in one call, and about how often a loop does. */
    private static final int MOST_WEIGHT = 700, LONG_TRIPS = 100, SHORT_TRIPS = 6;

    /**
     * The head of a loop, in which @ is the counter.
     *
     * @param mayRunAway whether some inputs make the counter wrap, or miss its limit
     */
    private record Head(String type, String start, String test, String update, String index, boolean mayRunAway) {}

    /**
     * Two segments or two buffers that may overlap.
     *
     * @param scale of an index in bytes, or 0 if a segment does the scaling and checks the alignment
     */
    private record Memory(int typeIndex, boolean isSegment, boolean isOnHeap, int scale) {}

    private final Choices choices;
    private final Scope scope;
    private final Expressions expressions;
    /** If set, the one place that the current vector loop stores to; it is in the first array of a pair. */
    private String target;
    /** If set, the current vector loop uses that in place of the arrays of one type. */
    private Memory memory;

    Loops(Choices choices, Scope scope, Expressions expressions) {
        this.choices = choices;
        this.scope = scope;
        this.expressions = expressions;
    }

    boolean hasRoom() {
        return scope.loops.size() < 3 && scope.weight * SHORT_TRIPS <= (scope.isHelper ? SHORT_TRIPS : MOST_WEIGHT);
    }

    /** A loop around whatever `body` writes. */
    Statement loop(Supplier<List<Statement>> body, boolean isPlain) {
        boolean isLong = !scope.isHelper && scope.weight * LONG_TRIPS <= MOST_WEIGHT && (isPlain || !choices.oneIn(4));
        String count = isLong ? scope.input("n") : shortCount();
        boolean isOdd = choices.has(Choices.Feature.ODD_LOOPS) && (!isPlain || choices.oneIn(3));
        boolean isWholeArray = isLong && !isOdd && choices.oneIn(8);
        Head head = isOdd ? oddHead(count) : commonHead(isWholeArray ? scope.array(0) + ".length" : count, isPlain);

        String counter = choices.newName("v"), label = choices.newName("loop"), turns = choices.newName("turns");
        String start = head.type() + " @ = (" + head.type() + ") (" + head.start() + ");", brake = "";
        if (head.mayRunAway() && isLong && head.index().contains("@") && !head.index().contains("&")
            && !choices.oneIn(3)) {
            // The index goes on as the counter wraps, and so a range check ends the loop.
            brake = "\n    " + scope.local(Primitive.INT) + " += " + scope.array(0) + "[" + head.index() + "];";
        } else if (head.mayRunAway()) {
            start += " int " + turns + " = 0;";
            brake = "\n    if (++" + turns + " > " + (isLong ? LONG_TRIPS : SHORT_TRIPS) + ") break;";
        }
        String after = choices.oneIn(3) ? " " + scope.local(Primitive.LONG) + " += @;" : "";
        String opening, closing;
        if (choices.oneIn(6)) {
            // The same loop with its test at the bottom.
            boolean mayRunAnyway = !isOdd && !head.test().contains("!=") && choices.oneIn(3);
            opening = (mayRunAnyway ? "" : "if (" + head.test() + ") ") + label + ": do {";
            closing = "} while (" + head.test().replaceFirst("@", "(" + head.update() + ")") + ");";
        } else {
            opening = label + ": for (; " + head.test() + "; " + head.update() + ") {";
            closing = "}";
        }

        int weight = scope.weight;
        scope.weight *= isLong ? LONG_TRIPS : SHORT_TRIPS;
        scope.loops.add(new Scope.Loop(label, counter, head.index().replace("@", counter), !isWholeArray));
        List<Statement> statements = body.get();
        scope.loops.removeLast();
        scope.weight = weight;
        return new Statement(("{ " + start + " " + opening + brake).replace("@", counter))
            .with(statements, (closing + after + " }").replace("@", counter));
    }

    private String shortCount() {
        if (!scope.loops.isEmpty() && choices.oneIn(3)) return "((" + scope.loops.getLast().index() + ") & 7)";
        return choices.oneIn(3) ? "(" + scope.input("n") + " & 7)" : String.valueOf(choices.between(0, 9));
    }

    private String stride() {
        return choices.word("1, 1, 2, 3, 4, 7");
    }

    private Head commonHead(String count, boolean isPlain) {
        String low = choices.oneIn(3) ? scope.input("low") : choices.word("0, 0, 1");
        String stride = isPlain && !choices.oneIn(6) ? "1" : stride();
        boolean isWide = choices.oneIn(4);
        String type = isWide ? "long" : "int", index = isWide ? "(int) @" : "@", lead = choices.word("1, 2, 4, 8");
        String up = "@ += " + stride, down = "@ -= " + stride;
        return switch (choices.between(0, isPlain ? 11 : 8)) {
            case 0 -> new Head(type, count + " - 1", "@ >= " + low, down, index, false);
            case 1 -> new Head(type, count, "@ > " + low, down, index + " - 1", false);
            case 2 -> new Head(type, low, "@ <= " + count + " - 1", up, index, false);
            case 3 -> new Head(type, low, "@ + " + lead + choices.word(" < ,  <= ") + count, up, index, false);
            case 4 -> new Head(type, low, "@ < (long) " + count + choices.word(" + 0L,  - 1L"), up, index, false);
            default -> new Head(type, low, "@ < " + count, up, index, false);
        };
    }

    private Head oddHead(String count) {
        String up = "@ += " + stride(), down = "@ -= " + stride(), less = choices.word("<, <="),
               more = choices.word(">, >=");
        switch (choices.between(0, 15)) {
            case 0, 1, 2 -> {
                String top =
                    choices.oneIn(3) ? "(Integer.MAX_VALUE - " + choices.between(0, 8) + ")" : scope.input("top");
                return new Head(
                    "int", top + " - " + count, "@ " + less + " " + top, up, "@ + (" + count + " - " + top + ")", true);
            }
            case 3, 4 -> {
                String bottom =
                    choices.oneIn(3) ? "(Integer.MIN_VALUE + " + choices.between(0, 8) + ")" : scope.input("bottom");
                return new Head("int", bottom + " + " + count, "@ " + more + " " + bottom, down, "@ - " + bottom, true);
            }
            case 5 -> {
                String origin = scope.input("origin");
                return new Head(
                    "long", origin, "@ " + less + " " + origin + " + " + count, up, "(int) (@ - " + origin + ")", true);
            }
            case 6 -> {
                return choices.oneIn(2) ? new Head("long", "0", "@ < " + count, up, "(int) @", false)
                    : new Head("long", count, "@ " + more + " 0", down, "(int) @", false);
            }
            case 7 -> {
                return choices.oneIn(2) ? new Head("int", "0", "@ != " + count, "@ += 1", "@", true)
                    : new Head("int", count, "@ != 0", "@ -= 1", "@", true);
            }
            case 8 -> {
                String type = choices.word("byte, short, char");
                return choices.oneIn(2) ? new Head(type, "0", "@ < " + count, up, "@ & 0x7f", true)
                    : new Head(type, count, "@ > 0", down, "@ & 0x7f", true);
            }
            case 9 -> {
                String stride = choices.word("1 << 26, 1 << 29, 123456789, 1 << 30, Integer.MAX_VALUE");
                if (choices.oneIn(2)) {
                    String start = scope.input("bottom"), test = "@ " + less + " " + scope.input("top");
                    return new Head("int", start, test, "@ += " + stride, "@ & 7", true);
                }
                String start = scope.input("top"), test = "@ " + more + " " + scope.input("bottom");
                return new Head("int", start, test, "@ -= " + stride, "@ & 7", true);
            }
            case 10 -> {
                return new Head("int", "0", "@ < " + count, "@ += " + scope.input("step"), "@ & -1", true);
            }
            case 11 -> {
                return new Head("int", "1", "@ < " + count,
                    choices.word("@ <<= 1, @ += (@ & 3) + 1, @ = @ * 3 / 2 + 1"), "@", false);
            }
            case 12 -> {
                String shift = choices.oneIn(2) ? scope.input("top") : scope.input("offset");
                return new Head("int", "0", "@ + " + shift + " < " + count + " + " + shift, up, "@", true);
            }
            case 13 -> {
                String limit = "(" + count + " + (" + scope.input("rare") + " ? " + scope.input("noise") + " : 0))";
                return new Head("int", "0", "@ " + less + " " + limit, up, "@", true);
            }
            case 14 -> {
                String top = "(Long.MAX_VALUE - " + choices.between(0, 8) + ")";
                return new Head("long", top + " - " + count, "@ " + less + " " + top, up,
                    "(int) (@ - " + top + ") + " + count, true);
            }
            default -> {
                return new Head("int", "0", "@ + Integer.MIN_VALUE < " + count + " + Integer.MIN_VALUE", up, "@", true);
            }
        }
    }

    /** A straight body of loads, stores and reductions at the counter, as a vectoriser wants it. */
    Statement vectorLoop() {
        return loop(() -> {
            List<Statement> body = new ArrayList<>();
            int type = choices.between(0, choices.elementTypes.size() - 1);
            // Then the iterations are independent, but only for as long as the arrays differ.
            target = choices.oneIn(3) ? null : scope.array(type, 0) + shiftedIndex();
            if (!choices.elementTypes.get(type).isReal() && choices.oneIn(2)) memory = chooseMemory(type);
            for (int count = choices.oneIn(3) ? choices.between(2, 3) : 1; count > 0; count--) {
                body.add(new Statement(choices.oneIn(3) ? reduction(type) : store(type)));
            }
            if (choices.oneIn(6)) body.add(new Statement(scope.local(Primitive.INT) + " += " + stride() + ";"));
            memory = null;
            return body;
        }, true);
    }

    private Memory chooseMemory(int typeIndex) {
        boolean isSegment = choices.oneIn(2), isOnHeap = choices.oneIn(4);
        int scale = choices.oneIn(6) ? 1 : choices.elementTypes.get(typeIndex).size();
        return new Memory(typeIndex, isSegment, isOnHeap, isSegment && !isOnHeap && choices.oneIn(2) ? 0 : scale);
    }

    /** Reads if there is no value. */
    private String access(int which, String value) {
        Primitive type = choices.elementTypes.get(memory.typeIndex());
        String name = type.name(), rest = value == null ? ")" : ", " + type.cast(value) + ")";
        String holder = scope.memory(memory.isSegment(), memory.isOnHeap(), which), index = shiftedIndex();
        index = "(" + index.substring(1, index.length() - 1) + ")";
        if (!memory.isSegment()) {
            String typed = type == Primitive.BYTE ? "" : name.charAt(0) + type.toString().substring(1);
            return holder + (value == null ? ".get" : ".put") + typed + "(" + index + " * " + memory.scale() + rest;
        }
        if (choices.oneIn(2)) index = index.replace("(int) ", "");
        String verb = holder + (value == null ? ".get" : ".set"), layout = "java.lang.foreign.ValueLayout.JAVA_" + name;
        if (memory.scale() == 0) return verb + "AtIndex(" + layout + ", " + index + rest;
        return verb + "(" + layout + (type == Primitive.BYTE ? "" : "_UNALIGNED") + ", " + index + " * "
            + memory.scale() + choices.word("L,  * 1") + rest;
    }

    private String store(int typeIndex) {
        Primitive type = choices.elementTypes.get(typeIndex);
        if (memory != null) return access(0, lanes(typeIndex, type.promoted(), choices.between(1, 2))) + ";";
        String store = (target == null ? lane(typeIndex) : target) + " "
            + (choices.oneIn(3) ? expressions.operator(type) : "") + "= "
            + type.cast(lanes(typeIndex, type.promoted(), choices.between(1, 2))) + ";";
        return choices.oneIn(12) ? "if (" + lane(typeIndex) + " > 0) " + store : store;
    }

    private String reduction(int typeIndex) {
        Primitive type = choices.oneIn(4) ? expressions.anyType() : choices.elementTypes.get(typeIndex).promoted();
        String total = scope.local(type),
               term = type.cast(lanes(typeIndex, choices.elementTypes.get(typeIndex).promoted(), 1));
        return switch (choices.between(0, 7)) {
            case 0 -> total + " = " + type.cast(choices.word("Math.min(, Math.max(") + total + ", " + term + ")") + ";";
            case 1 -> total + " = " + type.cast(total + " * 31 + " + term) + ";";
            case 2 -> total + " = " + type.cast(term + choices.word(" - " + total + ",  + 0")) + ";";
            case 3 -> (memory == null ? lane(typeIndex) : total) + " += " + total + " += " + term + ";";
            default -> total + " " + expressions.operator(type) + "= " + term + ";";
        };
    }

    private String lane(int typeIndex) {
        if (memory != null && memory.typeIndex() == typeIndex) return access(choices.oneIn(4) ? 0 : 1, null);
        return (target == null ? scope.array(typeIndex) : scope.array(typeIndex, 1)) + shiftedIndex();
    }

    private String shiftedIndex() {
        Scope.Loop loop = scope.loops.getLast();
        String shift = !loop.hasSlack() || choices.oneIn(2)
            ? ""
            : " + " + (choices.oneIn(3) ? scope.input("offset") : choices.between(1, 9));
        return "[" + loop.index() + shift + "]";
    }

    private String lanes(int typeIndex, Primitive type, int depth) {
        if (depth == 0 || choices.oneIn(5)) {
            return switch (choices.between(0, 11)) {
                case 0, 1 -> expressions.constant(type);
                case 2 -> type.cast(scope.input("noise"));
                case 3 ->
                    type.cast(choices.oneIn(2) ? scope.loops.getLast().counter() : scope.array(typeIndex) + "[3]");
                case 4 -> type.cast(lane(choices.between(0, choices.elementTypes.size() - 1)));
                default -> lane(typeIndex);
            };
        }
        String pattern = choices.oneIn(2)
            ? "# " + expressions.operator(type) + " #"
            : choices.word(type.isReal()
                      ? "# / #, -(#), Math.abs(#), Math.min(#,#), Math.max(#,#), (" + type + ") Math.sqrt(#)"
                      : "# << @, # >> @, # >>> @, ~#, -(#), # & 0xff, Math.abs(#), Math.min(#,#), Math.max(#,#), "
                        + "(byte) #, (char) #, (short) #");
        if (choices.oneIn(12)) pattern = "# " + choices.word("<, >=, ==, !=") + " # ? # : #";
        String shift = choices.oneIn(5) ? scope.input("offset") : choices.word("1, 3, 7, 8, 15, 16, 31, 33");
        return "(" + Expressions.fill(pattern.replace("@", shift), () -> lanes(typeIndex, type, depth - 1)) + ")";
    }
}
