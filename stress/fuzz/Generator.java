import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Writes the statements of one method, and puts a program together from a seed. */
final class Generator {
    /** A program: a subclass of generated.Program. */
    record Source(long seed, Statement members) {
        /** The name is P and the seed, and then perhaps _ and more. */
        String text(String name, Set<Statement> leftOut) {
            StringBuilder text =
                new StringBuilder("package generated;\n\npublic class " + name + " extends Program {\n");
            members.write(text, "    ", leftOut);
            return text.append("}\n").toString();
        }
    }

    private final Choices choices;
    private final Scope scope;
    private final Expressions expressions;
    private final Loops loops;
    private int statementsLeft;
    private int depth;

    private Generator(Choices choices, boolean isHelper) {
        this.choices = choices;
        scope = new Scope(choices, isHelper);
        expressions = new Expressions(choices, scope);
        loops = new Loops(choices, scope, expressions);
        statementsLeft = isHelper ? choices.between(1, 4) : choices.between(4, 22);
    }

    static Source program(long seed) {
        Choices choices = new Choices(seed);
        String types = choices.elementTypes.stream().map(type -> type + ".class").collect(Collectors.joining(", "));
        Statement members =
            new Statement("protected Class<?>[] elementTypes() { return new Class<?>[] {" + types + "}; }\n"
                + "protected int stretch() { return " + choices.stretch + "; }");
        new Generator(choices, false).addMethod(members, "protected long run()");
        if (choices.has(Choices.Feature.HELPERS)) {
            new Generator(choices, true)
                .addMethod(members, choices.word("private, synchronized, final") + " long help(int x, Cell passed)");
        }
        return new Source(seed, members);
    }

    private void addMethod(Statement members, String signature) {
        List<Statement> body = new ArrayList<>();
        // A loop makes sure that the method gets hot.
        if (!scope.isHelper) body.add(perhapsGuarded(() -> loops.loop(() -> block(3), true)));
        if (!scope.isHelper && choices.has(Choices.Feature.VECTORS))
            body.add(choices.between(0, 1), loops.vectorLoop());
        while (statementsLeft > 0) body.add(choices.between(0, body.size()), perhapsGuarded(this::statement));
        members.with(List.of(), signature + " {\n" + (scope.prologue() + "\nbody: {").indent(4))
            .with(body, ("}\n" + scope.epilogue()).indent(4) + "}");
    }

    /** A handler shows the locals as they were when something failed, and lets the rest of the method run. */
    private Statement perhapsGuarded(Supplier<Statement> statement) {
        if (scope.isHelper || !choices.oneIn(3)) return statement.get();
        return new Statement("try {").with(List.of(statement.get()),
            "} catch (RuntimeException e) { " + scope.local(Primitive.LONG) + " += identify(e); }");
    }

    private List<Statement> block(int most) {
        List<Statement> block = new ArrayList<>();
        depth++;
        for (int count = choices.between(1, most); count > 0; count--) block.add(statement());
        depth--;
        return block;
    }

    private Statement statement() {
        boolean mayNest = --statementsLeft > 0 && depth < 4;
        List<Supplier<Statement>> options = new ArrayList<>(List.of(this::assignment, this::assignment));
        if (mayNest && loops.hasRoom()) {
            for (int i = scope.loops.isEmpty() ? 3 : 1; i > 0; i--)
                options.add(() -> loops.loop(() -> block(4), false));
        }
        for (Choices.Feature feature : Choices.Feature.values()) {
            if (!choices.has(feature)) continue;
            options.addAll(switch (feature) {
                case VECTORS ->
                    scope.weight < 10 && !scope.isHelper ? List.of(loops::vectorLoop, loops::vectorLoop) : List.of();
                case BRANCHES -> mayNest ? List.of(this::branch) : List.of();
                case SWITCHES -> mayNest ? List.of(this::selection) : List.of();
                case EXCEPTIONS -> mayNest ? List.of(this::handler) : List.of();
                case LOCKS -> mayNest ? List.of(this::lock) : List.of();
                case EXITS -> List.of(this::exit);
                case BULK -> List.of(this::bulkOperation);
                case OBJECTS -> List.of(this::objectOperation, this::objectOperation);
                case BOXES -> List.of(this::boxing);
                case CALLS -> List.of(this::call);
                case LAMBDAS -> List.of(this::lambda);
                case HELPERS -> !scope.isHelper && scope.weight <= 100 ? List.of(this::helperCall) : List.of();
                default -> List.<Supplier<Statement>>of();
            });
        }
        return choices.of(options).get();
    }

    /** In a pattern $c is a cell, $a a small array, $s a shape, $i an int, $l an int variable and $? a test. */
    private Statement line(String... patterns) {
        String[] parts = choices.of(patterns).split("\\$");
        StringBuilder text = new StringBuilder(parts[0]);
        for (String part : List.of(parts).subList(1, parts.length)) {
            text.append(switch (part.charAt(0)) {
                case 'c' -> scope.cell();
                case 'a' -> scope.smallArray();
                case 's' -> scope.shape();
                case 'i' -> expressions.integer(1);
                case 'l' -> scope.local(Primitive.INT);
                default -> expressions.condition(1);
            }).append(part.substring(1));
        }
        return new Statement(text.toString());
    }

    private Statement assignment() {
        Primitive type = expressions.anyType();
        String value = expressions.of(type, choices.between(1, 3));
        if (choices.oneIn(2)) {
            return new Statement(
                scope.local(type) + " " + (choices.oneIn(3) ? "" : expressions.operator(type)) + "= " + value + ";");
        }
        String place = expressions.place();
        if (choices.oneIn(2)) return new Statement(place + " " + choices.word("+=, -=, *=") + " " + value + ";");
        int typeIndex = choices.between(0, choices.elementTypes.size() - 1);
        return new Statement(
            expressions.element(typeIndex) + " = " + choices.elementTypes.get(typeIndex).cast(value) + ";");
    }

    private Statement branch() {
        Statement branch = new Statement("if (" + expressions.condition(2) + ") {");
        return (choices.oneIn(2) ? branch.with(block(2), "} else {") : branch).with(block(3), "}");
    }

    private Statement selection() {
        int spacing = choices.oneIn(3) ? choices.between(5, 1 << 27) : 1,
            first = choices.oneIn(4) ? Integer.MAX_VALUE - 2 : -1;
        String key = choices.oneIn(4) ? scope.input("kind") : "(" + expressions.integer(2) + " & 7)";
        Statement selection =
            new Statement("switch (" + key + " * " + spacing + " + " + first + ") { case " + first + ":");
        for (int i = choices.between(1, 5); i >= 0; i--) {
            selection.with(block(1),
                (choices.oneIn(4) ? "" : "break; ") + (i == 0 ? "default:" : "case " + (first + i * spacing) + ":"));
        }
        return selection.with(block(1), "}");
    }

    private Statement exit() {
        String label = scope.loops.isEmpty() ? "body" : choices.of(scope.loops).label();
        String leave = scope.loops.isEmpty() ? "break " : choices.word("break , continue ");
        String test = "if ($? && " + (choices.oneIn(2) ? "$?" : "($i & 15) == 1") + ") ";
        return line(test + leave + label + ";", test + leave + label + ";", test + leave + label + ";",
            test + "return $i;", "if (" + scope.input("rare") + " && $?) throw new Signal($i);");
    }

    private Statement handler() {
        String name = choices.newName("e");
        List<Statement> body = block(3);
        body.add(choices.between(0, body.size()), line("if ($? && $?) throw new Signal($i);"));
        Statement handler = new Statement("try {").with(body,
            "} catch (Signal " + name + ") { " + scope.local(Primitive.INT) + " += " + name + ".value;");
        if (choices.oneIn(2)) {
            handler.with(block(1),
                "} catch (" + choices.word("ArithmeticException, IndexOutOfBoundsException, NullPointerException") + " "
                    + name + ") {");
        }
        return (choices.oneIn(3) ? handler.with(block(1), "} finally {") : handler).with(List.of(assignment()), "}");
    }

    private Statement lock() {
        String opening =
            "synchronized (" + (choices.oneIn(5) ? choices.word("this, new Object()") : scope.cell()) + ") {";
        Statement lock = new Statement(opening);
        return (choices.oneIn(3) ? lock.with(block(1), "} " + opening) : lock).with(block(2), "}");
    }

    private Statement bulkOperation() {
        int type = choices.between(0, choices.elementTypes.size() - 1);
        String count = choices.oneIn(2) ? scope.input("low") : String.valueOf(choices.between(0, 8));
        if (choices.elementTypes.get(type) == Primitive.BYTE && choices.oneIn(2)) {
            String place = "(" + scope.array(type) + ", " + expressions.index();
            return line("Views.INTS.set" + place + ", $i);", "$l += (int) Views.INTS.get" + place + ");");
        }
        if (choices.oneIn(3)) {
            return new Statement("java.util.Arrays.fill(" + scope.array(type) + ", 1, 1 + " + count + ", "
                + expressions.of(choices.elementTypes.get(type), 1) + ");");
        }
        return new Statement("System.arraycopy(" + scope.array(type) + ", " + expressions.index() + ", "
            + scope.array(type) + ", " + expressions.index() + ", " + count + ");");
    }

    private Statement objectOperation() {
        String seldom = "if (" + (choices.oneIn(2) ? scope.input("rare") : "($i & 31) == 5") + ") ",
               other = choices.newName("other");
        String cell = scope.cell();
        return switch (choices.between(0, 6)) {
            case 0, 1 ->
                line("$c = new Cell($i, null);", "$c = new Cell($i, $c);", "$c = $? ? $c : new Cell($i, null);",
                    "if ($?) $c = new Cell($i, $c);", "$c = $c.copy();", "$c.next = new Cell($i, $c);");
            case 2 ->
                line("$c.next = $c;", "$c = $c;", "$c.next = null;", "$c.i = $i;", "$c.j = $i;",
                    "if (" + cell + ".next != null) $c = " + cell + ".next;",
                    "if (" + cell + ".next != null) " + cell + ".next.i += $i;",
                    "{ Cell " + other + " = " + cell + "; " + cell + " = $c; $c = " + other + "; }");
            case 3 ->
                line(seldom + "escaped = $c;", seldom + "escaped = $c;", seldom + "escapedArray = $a;",
                    seldom + "cell.next = $c;", "if (escaped != null) escaped.i += $i;",
                    "if (escapedArray != null) escapedArray[1]++;");
            case 4 ->
                line("$a = new int[] {$i, $i, 0, 1};", "$a = $a.clone();", "$a = $? ? $a : new int[4];",
                    "System.arraycopy($a, 0, $a, 1, 2);", "$a = java.util.Arrays.copyOf($a, 4);");
            case 5 ->
                line(scope.pair() + " = new Pair($i, " + scope.pair() + ".second() + $i);",
                    "if ($?) " + scope.pair() + " = new Pair($i, 0);");
            default ->
                line("{ Cell " + other + " = new Cell($i, $c); " + seldom + "escaped = " + other + "; " + other
                        + ".i++; $l += " + other + ".i; }",
                    "{ Cell " + other + " = $? ? new Cell($i, null) : $? ? null : $c; $l += " + other
                        + " == null ? 1 : " + other + ".i++; }");
        };
    }

    private Statement boxing() {
        Primitive type = expressions.anyType();
        String box = scope.box(type), value = expressions.of(type, 1), number = choices.newName("number");
        return line(box + " = " + type.cast(box + " + " + value) + ";", "if ($?) " + box + " = " + value + ";",
            box + "++;", "if ($?) escapedBox = " + box + ";", "if (" + box + ".equals(" + value + ")) $l++;",
            "$l += " + box + ".hashCode();",
            "$l += ($? ? (Object) " + box + " : $? ? null : (Object) $i) instanceof Integer " + number + " ? " + number
                + " : 1;",
            "if (Integer.valueOf($i & 3) == Integer.valueOf($i & 3)) $l++;");
    }

    private Statement call() {
        return line("$l += $s.area($i);", "$l ^= $s.twice($i);", "$s.touch($c);",
            "$s = Shape.of(" + scope.input("kind") + ", $i);", "if ($?) $s = $s;", "shapes[$i & 3] = $s;",
            "$l += shapes[$i & 3].area(1);", "if ($?) " + scope.scaler() + " = $s;",
            "if (" + scope.input("kind") + " > 1) $l += ((Wedge) $s).scale(2);");
    }

    private Statement lambda() {
        String number = choices.newName("number"), held = choices.newName("held");
        String assignment = (choices.oneIn(2) ? "if ($?) " : "") + scope.scaler() + " = ";
        return line("{ int " + number + " = $i; " + assignment + "y -> y " + expressions.operator(Primitive.INT) + " "
                + number + "; }",
            "{ Cell " + held + " = $c; " + assignment + "y -> " + held + ".i += y; }", assignment + "$c::bump;",
            "$l += " + scope.scaler() + ".scale($i);", "$l += " + scope.scaler() + ".twice($i);");
    }

    private Statement helperCall() {
        return line("$l += help($i, $c);", "$l += help($i, new Cell(1, null));");
    }
}
