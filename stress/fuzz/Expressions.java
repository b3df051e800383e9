import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Writes expressions. Each has exactly the type that is asked for, and can stand as an operand. */
final class Expressions {
    /** Only functions whose every bit is specified. # is an operand, and @ is Integer or Long. */
    private static final String REAL_FUNCTIONS = """
        Math.min(#,#), Math.max(#,#), Math.abs(#), Math.sqrt(#), Math.floor(#), Math.ceil(#), Math.rint(#), \
        Math.round(#), Math.signum(#), Math.copySign(#,-1f), Double.compare(#,#), Float.floatToIntBits((float) #)""";
    private static final String INTEGER_FUNCTIONS = """
        Math.min(#,#), Math.max(#,#), Math.abs(#), @.bitCount(#), @.numberOfLeadingZeros(#), \
        @.numberOfTrailingZeros(#), @.reverseBytes(#), @.reverse(#), @.rotateLeft(#,(int) #), @.rotateRight(#,7), \
        @.compare(#,#), @.compareUnsigned(#,#), @.signum(#), Math.multiplyHigh(#,#), Math.unsignedMultiplyHigh(#,#), \
        Math.addExact(# >> 1,# >> 1), Math.subtractExact(# >> 1,this.rare ? @.MIN_VALUE : 1), \
        Math.multiplyExact(this.rare ? # : 3,# >> 2), Short.reverseBytes((short) #), \
        Character.reverseBytes((char) #)""";

    private final Choices choices;
    private final Scope scope;

    Expressions(Choices choices, Scope scope) {
        this.choices = choices;
        this.scope = scope;
    }

    Primitive anyType() {
        if (choices.has(Choices.Feature.CONVERSIONS)) return choices.of(Primitive.values());
        return choices.oneIn(2) ? choices.of(choices.elementTypes) : choices.oneIn(3) ? Primitive.LONG : Primitive.INT;
    }

    String integer(int depth) {
        return of(Primitive.INT, depth);
    }

    String of(Primitive type, int depth) {
        if (depth <= 0 || choices.oneIn(6)) return leaf(type);
        if (type != type.promoted()) return type.cast(integer(depth));
        Supplier<String> operand = () -> of(type, depth - 1);
        return switch (choices.between(0, 9)) {
            case 0 -> type.cast(of(anyType(), depth - 1));
            case 1 -> "(" + (type.isReal() ? "-" : choices.word("-, ~")) + operand.get() + ")";
            case 2 -> choices.has(Choices.Feature.BRANCHES)
                ? "(" + condition(depth - 1) + " ? " + operand.get() + " : " + operand.get() + ")" : operand.get();
            case 3 -> choices.has(Choices.Feature.DIVISION) ? quotient(type, operand) : operand.get();
            case 4 -> choices.has(Choices.Feature.MATH) ? libraryCall(type, operand) : operand.get();
            case 5 -> type.isReal() ? operand.get() : "(" + operand.get() + " " + choices.word("<<, >>, >>>") + " "
                + (choices.oneIn(4) ? integer(0) : choices.between(0, 66)) + ")";
            default -> "(" + operand.get() + " " + operator(type) + " " + operand.get() + ")";
        };
    }

    String operator(Primitive type) {
        return choices.word(type.isReal() ? "+, -, *" : "+, +, -, *, &, |, ^");
    }

    private String quotient(Primitive type, Supplier<String> operand) {
        String divisor = type.isReal() ? operand.get() : switch (choices.between(0, 2)) {
            case 0 -> scope.input("divisor");
            case 1 -> "(" + operand.get() + " | 1)";
            default -> choices.word("-1, 2, 3, 7, -8, 10, 64, 641, -1000, Integer.MIN_VALUE, Integer.MAX_VALUE");
        };
        if (!type.isReal() && choices.oneIn(4)) {
            String unsigned =
                (type == Primitive.INT ? "Integer." : "Long.") + choices.word("divideUnsigned, remainderUnsigned");
            return (choices.oneIn(2) ? unsigned : choices.word("Math.floorDiv, Math.floorMod")) + "(" + operand.get()
                + ", " + divisor + ")";
        }
        return "(" + operand.get() + " " + choices.word("/, /, %") + " " + divisor + ")";
    }

    private String libraryCall(Primitive type, Supplier<String> operand) {
        String call = choices.word(type.isReal() ? REAL_FUNCTIONS : INTEGER_FUNCTIONS);
        return type.cast(fill(call.replace("@", type == Primitive.INT ? "Integer" : "Long"), operand));
    }

    /** Puts an operand in place of each #. */
    static String fill(String pattern, Supplier<String> operand) {
        String[] parts = pattern.split("#", -1);
        StringBuilder text = new StringBuilder(parts[0]);
        for (int i = 1; i < parts.length; i++) text.append(operand.get()).append(parts[i]);
        return text.toString();
    }

    String condition(int depth) {
        return switch (choices.between(depth > 0 ? 0 : 1, 9)) {
            case 0 ->
                "(" + condition(depth - 1) + " " + choices.word("&&, ||, &, ^") + " " + condition(depth - 1) + ")";
            case 1, 2 -> scope.input(choices.word("rare, coin"));
            case 3 ->
                "((" + integer(depth) + " & " + choices.word("1, 3, 16, 63") + ") " + choices.word("==, !=") + " 0)";
            case 4, 5 ->
                "(" + counter() + " " + comparison() + " "
                    + (choices.oneIn(2) ? choices.between(0, 50) : scope.input(choices.word("n, low, offset"))) + ")";
            case 6 -> objectTest();
            default -> {
                Primitive type = anyType();
                yield choices.word("(, (, !(") + of(type, depth) + " " + comparison() + " " + of(type, depth - 1) + ")";
            }
        };
    }

    private String comparison() {
        return choices.word("<, <=, >, >=, ==, !=");
    }

    private String objectTest() {
        if (choices.has(Choices.Feature.CALLS) && choices.oneIn(2)) {
            return "(" + scope.shape() + " instanceof " + choices.word("Ring, Wedge, Spike") + ")";
        }
        if (!choices.has(Choices.Feature.OBJECTS)) return scope.input("rare");
        String locked = choices.has(Choices.Feature.LOCKS) ? ", Thread.holdsLock(#)" : "";
        return fill(choices.word("(# == #), (#.next == #), (#.next != null), (# != escaped)" + locked), scope::cell);
    }

    private String counter() {
        if (scope.loops.isEmpty()) return scope.input("n");
        Scope.Loop loop = choices.of(scope.loops);
        return choices.oneIn(2) ? loop.counter() : "(" + loop.index() + ")";
    }

    String constant(Primitive type) {
        if (type.isReal()) {
            return type.cast(
                choices.word("0.0, -0.0, 1, -1, 2, 0.5, 0.1, -2.5, 3, 1e10, 1e-40, 0x1p31, 7, Double.NaN, 1 / 0.0"));
        }
        long[] corners = {
            Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, 0xff, 0xffff, 0xffffffffL, 128, -129, 32768};
        long value = switch (choices.between(0, 5)) {
            case 0 -> corners[choices.between(0, corners.length - 1)];
            case 1 -> choices.bits();
            case 2 -> 1L << choices.between(1, 33);
            default -> choices.between(-2, 9);
        };
        if (type == Primitive.LONG) return "(" + value + "L)";
        return type == Primitive.INT ? "(" + (int) value + ")" : type.cast(String.valueOf((int) value));
    }

    private String leaf(Primitive type) {
        return switch (choices.between(0, 9)) {
            case 0, 1 -> constant(type);
            case 2, 3 -> type.cast(counter());
            case 4 -> type.cast(scope.input(choices.word("noise, offset, top, n")));
            case 5, 6 -> scope.local(type);
            default -> type.cast(choices.oneIn(3) ? objectValue() : place());
        };
    }

    /** Something that can be assigned, of any numeric type. */
    String place() {
        if (choices.has(Choices.Feature.OBJECTS) && choices.oneIn(2)) {
            if (choices.oneIn(4))
                return scope.smallArray() + "[" + (choices.oneIn(4) ? integer(0) + " & 3" : choices.between(0, 3))
                    + "]";
            return scope.cell() + "." + choices.word("i, i, i, j, b, c, d, i, j, v");
        }
        if (choices.has(Choices.Feature.FIELDS) && choices.oneIn(3))
            return choices.word("sharedInt, sharedLong, sharedDouble, shape.size");
        return element(choices.between(0, choices.elementTypes.size() - 1));
    }

    private String objectValue() {
        List<Supplier<String>> options = new ArrayList<>(List.of(this::place));
        if (choices.has(Choices.Feature.BOXES)) options.add(() -> "+" + scope.box(anyType()));
        if (choices.has(Choices.Feature.OBJECTS)) options.add(() -> scope.pair() + choices.word(".first(), .second()"));
        if (choices.has(Choices.Feature.LOCKS)) options.add(() -> scope.cell() + ".bump(" + integer(0) + ")");
        if (choices.has(Choices.Feature.CALLS))
            options.add(() -> scope.shape() + choices.word(".area(, .scale(") + integer(0) + ")");
        if (choices.has(Choices.Feature.CALLS) || choices.has(Choices.Feature.LAMBDAS)) {
            options.add(() -> scope.scaler() + choices.word(".scale(, .twice(") + integer(0) + ")");
        }
        return choices.of(options).get();
    }

    String element(int typeIndex) {
        return scope.array(typeIndex) + "[" + index() + "]";
    }

    /** In bounds while the inputs are calm. */
    String index() {
        if (scope.loops.isEmpty() || choices.oneIn(8)) {
            return choices.oneIn(3) ? integer(0) + " & 31"
                : choices.oneIn(2)  ? scope.input("offset")
                                    : "" + choices.between(0, 20);
        }
        Scope.Loop loop = choices.oneIn(4) ? choices.of(scope.loops) : scope.loops.getLast();
        String index = loop.index();
        if (!loop.hasSlack()) return index;
        return switch (choices.between(0, 11)) {
            case 0, 1 -> index + " + " + choices.between(1, 8);
            case 2 -> index + " + " + scope.input("offset");
            case 3 -> scope.input("offset") + " + " + index + " + " + choices.between(1, 4);
            case 4 -> scope.input("n") + " + 16 - (" + index + ")";
            case 5, 6 -> choices.stretch + " * (" + index + ")" + choices.word(" + 0,  + 1");
            case 7 -> "(" + index + ") " + choices.word(">> 1, & 15, % 7");
            case 8 -> !choices.has(Choices.Feature.BULK) ? index : "(int) java.util.Objects.checkIndex("
                + choices.word("(long), (int)") + " (" + index + "), " + scope.input("n") + " + 16)";
            default -> index;
        };
    }
}
