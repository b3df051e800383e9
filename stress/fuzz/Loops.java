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

    private final Choices choices;
    private final Scope scope;
    private final Expressions expressions;
    /** If set, the one place that the current vector loop stores to; it is in the first array of a pair. */
    private String target;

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
        if (!isPlain && choices.oneIn(6)) {
            // The same loop with its test at the bottom.
            opening = "if (" + head.test() + ") " + label + ": do {";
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
        return switch (choices.between(0, isPlain ? 11 : 5)) {
            case 0 -> new Head("int", count + " - 1", "@ >= " + low, "@ -= " + stride, "@", false);
            case 1 -> new Head("int", count, "@ > " + low, "@ -= " + stride, "@ - 1", false);
            case 2 -> new Head("int", low, "@ <= " + count + " - 1", "@ += " + stride, "@", false);
            default -> new Head("int", low, "@ < " + count, "@ += " + stride, "@", false);
        };
    }

    private Head oddHead(String count) {
        String up = "@ += " + stride(), down = "@ -= " + stride(), less = choices.word("<, <="),
               more = choices.word(">, >=");
        switch (choices.between(0, 13)) {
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
            for (int count = choices.oneIn(3) ? choices.between(2, 3) : 1; count > 0; count--) {
                body.add(new Statement(choices.oneIn(3) ? reduction(type) : store(type)));
            }
            return body;
        }, true);
    }

    private String store(int typeIndex) {
        Primitive type = choices.elementTypes.get(typeIndex);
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
            case 3 -> lane(typeIndex) + " += " + total + " += " + term + ";";
            default -> total + " " + expressions.operator(type) + "= " + term + ";";
        };
    }

    private String lane(int typeIndex) {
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
