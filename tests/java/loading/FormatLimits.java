// flags: -Xss16m -Xbatch -XX:CompileThreshold=3 -XX:FullCompileFactor=2 -XX:CompileOnly=Limit::*
// modes: default
// Classes and methods at the limits of the class-file format, and methods just small enough to be compiled, in the
// shapes that make a careless analysis quadratic or worse. Each must load, verify, be collected in and give its result.
// Argument: a regular expression of the cases to run.
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

public class FormatLimits {
    static final int MOST = 65535, MOST_COMPILED = 16000, PUBLIC = 1, STATIC = 9, ABSTRACT = 0x401, INTERFACE = 0x601;
    static final int NOP = 0, ACONST_NULL = 1, ICONST_0 = 3, ICONST_3 = 6, SIPUSH = 17, LDC_W = 19, ILOAD = 21, ALOAD = 25,
            ILOAD_0 = 26, ILOAD_1 = 27, ALOAD_0 = 42, ISTORE = 54, ASTORE = 58, ISTORE_1 = 60, POP = 87, DUP = 89, IADD = 96,
            IMUL = 104, IREM = 112, IXOR = 130, IINC = 132, IFEQ = 153, IFNE = 154, GOTO = 167, TABLESWITCH = 170,
            LOOKUPSWITCH = 171, IRETURN = 172, ARETURN = 176, RETURN = 177, INVOKESPECIAL = 183, INVOKESTATIC = 184, NEW = 187,
            ATHROW = 191, MONITORENTER = 194, MONITOREXIT = 195, WIDE = 196, MULTIANEWARRAY = 197, GOTO_W = 200;
    static final int[] CALLS = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}; // Enough for both pipelines.
    static final String OBJECT = "java/lang/Object";

    static class Bytes extends ByteArrayOutputStream {
        Bytes u1(int... values) { for (int value : values) write(value); return this; }
        Bytes u2(int... values) { for (int value : values) u1(value >> 8, value); return this; }
        Bytes u4(int value) { return u2(value >> 16, value); }
        Bytes add(Bytes more) { write(more.buf, 0, more.count); return this; }
        ByteBuffer patch() { return ByteBuffer.wrap(buf); }
    }

    static class Loader extends ClassLoader {
        Class<?> define(Bytes file) { return defineClass(null, file.toByteArray(), 0, file.size()); }
    }

    static class Writer {
        final Map<String, Integer> known = new HashMap<>();
        final Bytes pool = new Bytes(), interfaces = new Bytes(), fields = new Bytes(), methods = new Bytes();
        final int flags, self, parent;
        int constants = 1, methodCount;

        Writer(int flags, String name, String parent) { this.flags = flags; self = type(name); this.parent = type(parent); }

        int constant(Bytes entry) { pool.add(entry); return constants++; }
        int utf8(String text) {
            return known.computeIfAbsent(text, _ -> constant(new Bytes().u1(1).u2(text.length()).u1(text.chars().toArray())));
        }
        int type(String name) {
            int text = utf8(name);
            return known.computeIfAbsent("." + name, _ -> constant(new Bytes().u1(7).u2(text)));
        }
        int method(String holder, String name, String descriptor) {
            int type = type(holder), first = utf8(name), second = utf8(descriptor);
            return known.computeIfAbsent(holder + "." + name + descriptor,
                    _ -> constant(new Bytes().u1(10).u2(type, constant(new Bytes().u1(12).u2(first, second)))));
        }
        Bytes attribute(String name, Bytes body) { return new Bytes().u2(utf8(name)).u4(body.size()).add(body); }

        Writer implement(String name) { interfaces.u2(type(name)); return this; }
        Writer declare(int flags, String name, String descriptor, Bytes code) {
            methods.u2(flags, utf8(name), utf8(descriptor), code == null ? 0 : 1).add(code == null ? new Bytes() : attribute("Code", code));
            methodCount++;
            return this;
        }
        Writer simple(int flags, String name, String descriptor, Bytes instructions) {
            return declare(flags, name, descriptor, new Bytes().u2(256, 256).u4(instructions.size()).add(instructions).u2(0, 0));
        }
        Writer returning(String name, int value) { return simple(PUBLIC, name, "()I", new Bytes().u1(SIPUSH).u2(value).u1(IRETURN)); }
        Writer constructible(String parent) {
            return simple(PUBLIC, "<init>", "()V", new Bytes().u1(ALOAD_0, INVOKESPECIAL).u2(method(parent, "<init>", "()V")).u1(RETURN));
        }
        Class<?> define(Loader loader) {
            return loader.define(new Bytes().u4(0xcafebabe).u2(0, 61, constants).add(pool).u2(flags, self, parent, interfaces.size() / 2)
                    .add(interfaces).u2(fields.size() / 8).add(fields).u2(methodCount).add(methods).u2(0));
        }
    }

    /**
     * A method {@code int run(int rounds)} that repeats a body. Local 1 is its sum, 2 is spare, and from 3 on are some ints and then
     * as many objects. Nothing is known of the locals that follow, but for the last, which makes every frame as long as the method's.
     */
    static class Body extends Bytes {
        final Writer writer = new Writer(PUBLIC, "Limit", OBJECT);
        final Bytes frames = new Bytes(), handlers = new Bytes();
        final int limit, locals, used, top;
        int frameCount, lastFrame = -1;

        Body(int limit, int locals, int used) {
            this.limit = limit;
            this.locals = locals;
            this.used = used;
            u1(ICONST_0, DUP, ISTORE_1).local(ISTORE, locals - 1);
            for (int i = 0; i < used; i++) u1(ICONST_0).local(ISTORE, 3 + i).newObject().local(ASTORE, 3 + used + i);
            top = size();
            frame(255).u2(locals).u1(1, 1, 0);
            for (int i = 3; i < locals; i++) {
                if (i < 3 + used || i == locals - 1) frames.u1(1);
                else if (i < 3 + 2 * used) frames.u1(7).u2(writer.type(OBJECT));
                else frames.u1(0);
            }
            frames.u2(0);
            call("collect", "()V");
        }

        @Override Body u1(int... values) { super.u1(values); return this; }
        @Override Body u2(int... values) { super.u2(values); return this; }
        Body local(int opcode, int index) { return index < 256 ? u1(opcode, index) : u1(WIDE, opcode).u2(index); }
        Body call(String name, String descriptor) { return u1(INVOKESTATIC).u2(writer.method("FormatLimits", name, descriptor)); }
        Body newObject() { return u1(NEW).u2(writer.type(OBJECT)).u1(DUP, INVOKESPECIAL).u2(writer.method(OBJECT, "<init>", "()V")); }
        Body jump(int opcode, int target) { return u1(opcode).u2(target - size() + 1); }
        Bytes frame(int form) {
            frames.u1(form).u2(size() - lastFrame - 1);
            lastFrame = size();
            frameCount++;
            return frames;
        }
        Body label() { if (lastFrame != size()) frame(251); return this; }
        Body handler() { frame(247).u1(7).u2(writer.type("java/lang/Throwable")); return this; }
        int room() { return limit - size() - 20 - 13 * used; }

        Method finish(int maxStack) throws Exception {
            label().u1(IINC, 0, -1, ILOAD_0, IFEQ, 0, 8, GOTO_W).u4(top - size() + 1);
            label().u1(ILOAD_1);
            for (int i = 0; i < used; i++) local(ILOAD, 3 + i).u1(IADD).local(ALOAD, 3 + used + i).call("keep", "(ILjava/lang/Object;)I");
            while (size() < limit - 1) u1(NOP);
            u1(IRETURN);
            Bytes code = new Bytes().u2(maxStack, locals).u4(size()).add(this).u2(handlers.size() / 8).add(handlers).u2(1)
                    .add(writer.attribute("StackMapTable", new Bytes().u2(frameCount).add(frames)));
            return writer.declare(STATIC, "run", "(I)I", code).define(new Loader()).getMethod("run", int.class);
        }
    }

    static final RuntimeException FAILURE = new RuntimeException();
    static boolean collects;
    static int choices, state;

    public static void collect() {
        if (collects) System.gc();
        collects = false;
    }
    public static int keep(int sum, Object object) { return object.getClass() == Object.class ? sum : -1; }
    public static RuntimeException failure() { return FAILURE; }
    /** True about half of the time, for a while. */
    public static boolean choose() { return choices-- > 0 && (state = state * 1103515245 + 12345) < 0; }

    // Each shape writes a body, and returns what one round makes of the sum and the number of rounds left.

    static IntBinaryOperator longExpression(Body b) {
        int count = b.room() / 4 - 1;
        b.u1(ILOAD_1);
        for (int i = 0; i < count; i++) b.u1(ICONST_3, IMUL, ILOAD_0, IXOR);
        b.u1(ISTORE_1);
        return (sum, left) -> {
            for (int i = 0; i < count; i++) sum = sum * 3 ^ left;
            return sum;
        };
    }

    static IntBinaryOperator deepStack(Body b) {
        int depth = b.limit == MOST ? b.room() / 2 - 8 : 1000;
        b.u1(ILOAD_1);
        for (int i = 0; i < depth; i++) b.u1(ILOAD_0);
        while (b.room() > depth + 8) b.call("collect", "()V");
        for (int i = 0; i < depth; i++) b.u1(IADD);
        b.u1(ISTORE_1);
        return (sum, left) -> sum + depth * left;
    }

    static IntBinaryOperator frameAtEveryByte(Body b) {
        while (b.room() > 8) {
            b.label().u1(NOP).frame(250);
            b.u1(ICONST_0).local(ISTORE, b.locals - 1).frame(252).u1(1);
            for (int i = 0; i < 20 && b.room() > 8; i++) b.u1(NOP).label();
            b.u1(NOP);
        }
        return (sum, left) -> sum;
    }

    static IntBinaryOperator manyObjects(Body b) {
        for (int i = 0; b.room() > 12; i++) b.newObject().local(ASTORE, 3 + b.used + i % b.used);
        return (sum, left) -> sum;
    }

    static IntBinaryOperator nestedLocks(Body b) {
        int depth = b.room() / 10;
        for (int i = 0; i < depth; i++) b.local(ALOAD, 3 + b.used + i % b.used).u1(MONITORENTER);
        for (int i = depth; i-- > 0; ) b.local(ALOAD, 3 + b.used + i % b.used).u1(MONITOREXIT);
        return (sum, left) -> sum;
    }

    static IntBinaryOperator hugeSwitch(Body b, boolean isTable) {
        int cases = (b.room() - 40) / (isTable ? 7 : 11), step = isTable ? 1 : 3;
        int start = b.u1(ILOAD_0, SIPUSH).u2(997).u1(IMUL, SIPUSH).u2(cases).u1(IREM).size();
        b.u1(isTable ? TABLESWITCH : LOOKUPSWITCH);
        while (b.size() % 4 != 0) b.u1(0);
        int first = b.size() - start + (isTable ? 12 + 4 * cases : 8 + 8 * cases);
        b.u4(first + 3 * cases);
        if (isTable) b.u4(0).u4(cases - 1);
        else b.u4(cases);
        for (int i = 0; i < cases; i++) (isTable ? b : b.u4(step * i)).u4(first + 3 * i);
        for (int i = 0; i < cases; i++) b.label().u1(IINC, 1, 1);
        return (sum, left) -> left * 997 % cases % step != 0 ? sum : sum + cases - left * 997 % cases / step;
    }

    static IntBinaryOperator handlersInARow(Body b) {
        int count = b.room() / 8;
        for (int i = 0; i < count; i++) {
            b.handlers.u2(b.size(), b.size() + 4, b.size() + 4, 0);
            b.call("failure", "()Ljava/lang/RuntimeException;").u1(ATHROW).handler().u1(POP, IINC, 1, 1);
        }
        return (sum, left) -> sum + count;
    }

    /** As many entries as there can be, each over much of the code, which keeps changing the type of a local. */
    static IntBinaryOperator overlappingHandlers(Body b, int entries) {
        int catchers = b.room() / 8, steps = b.room() / 2 / 13, first = b.size() + 3;
        b.jump(GOTO, first + catchers);
        for (int i = 0; i < catchers; i++) b.handler().u1(ATHROW);
        int start = b.label().size();
        for (int i = 0; i < steps; i++) b.u1(ACONST_NULL, ASTORE, 2, ICONST_0, ISTORE, 2, IINC, 1, 1).call("collect", "()V").u1(NOP);
        Random random = new Random(1);
        for (int i = 0; i < entries; i++) {
            b.handlers.u2(start + 13 * random.nextInt(steps / 2), b.size() - 13 * random.nextInt(steps / 2), first + i % catchers,
                    b.writer.type("java/lang/Error"));
        }
        return (sum, left) -> sum + steps;
    }

    /** Blocks that each count in a local, and then may jump to the block that `target` names, within a stretch of `size`. */
    static IntBinaryOperator graph(Body b, Function<Integer, IntUnaryOperator> target) {
        int count = b.room() / 12, size = Math.min(count, 2700), start = b.size();
        int[] targets = new int[count];
        IntUnaryOperator within = target.apply(size);
        for (int i = 0; i < count; i++) {
            targets[i] = Math.min(i - i % size + within.applyAsInt(i % size), count);
            b.label().u1(WIDE, IINC).u2(3 + i % b.used, 1).call("choose", "()Z").jump(IFNE, start + 12 * targets[i]);
        }
        return (sum, left) -> {
            for (int i = 0; i < count; i = choose() ? targets[i] : i + 1) sum++;
            return sum;
        };
    }

    /** Control runs from the end to the start, against the order in which an analysis would like to take it. */
    static IntBinaryOperator backwards(Body b) {
        int count = b.room() / 9 - 2, start = b.size() + 5;
        b.u1(GOTO_W).u4(10 + 9 * (count - 1));
        b.label().u1(GOTO_W).u4(5 + 9 * count);
        for (int i = 0; i < count; i++) b.label().u1(WIDE, IINC).u2(3 + i % b.used, 1).jump(GOTO, i == 0 ? start : b.size() - 15);
        return (sum, left) -> sum + count;
    }

    static int expected(IntBinaryOperator round, int rounds) {
        int sum = 0;
        for (int left = rounds; left > 0; left--) sum = round.applyAsInt(sum, left);
        return sum;
    }

    static void checkMethod(Body body, Function<Body, IntBinaryOperator> shape, int... calls) throws Exception {
        IntBinaryOperator round = shape.apply(body);
        Method run = body.finish(body.limit == MOST ? MOST : 1010);
        collects = true;
        for (int rounds : calls) {
            state = rounds;
            choices = 3000;
            int actual = (Integer) run.invoke(null, rounds);
            state = rounds;
            choices = 3000;
            assert actual == expected(round, rounds) : actual;
        }
    }

    static Object call(Class<?> type, String name) throws Exception { return type.getMethod(name).invoke(type.getConstructor().newInstance()); }

    static void constants() throws Exception {
        Writer writer = new Writer(PUBLIC, "Limit", OBJECT).simple(STATIC, "last", "()I", new Bytes().u1(LDC_W).u2(MOST - 1).u1(IRETURN));
        while (writer.constants < MOST) writer.constant(new Bytes().u1(3).u4(writer.constants));
        assert writer.define(new Loader()).getMethod("last").invoke(null).equals(MOST - 1);
    }

    static void fields() throws Exception {
        String[] types = {"B", "J", "S", "Ljava/lang/Object;", "I", "Z", "D", "[I"};
        Writer writer = new Writer(PUBLIC, "Limit", OBJECT).constructible(OBJECT);
        for (int i = 0; i < MOST - 1; i++) writer.fields.u2(i % 3 == 0 ? STATIC : PUBLIC, writer.utf8("f" + i / 8), writer.utf8(types[i % 8]), 0);
        writer.fields.u2(PUBLIC, writer.utf8("last"), writer.utf8(types[3]), 0);
        Class<?> type = writer.define(new Loader());
        Object instance = type.getConstructor().newInstance();
        type.getField("last").set(instance, List.of(1, 2, 3));
        System.gc();
        assert type.getField("last").get(instance).equals(List.of(1, 2, 3)) && type.getDeclaredFields().length == MOST;
    }

    static void methods() throws Exception {
        Loader loader = new Loader();
        Class<?> type = null;
        for (String[] names : new String[][] {{"Base", OBJECT}, {"Limit", "Base"}}) {
            Writer writer = new Writer(PUBLIC, names[0], names[1]).constructible(names[1]);
            for (int i = 0; i < MOST - 2; i++) writer.simple(PUBLIC, "m" + i / 4, "(" + "IJFD".charAt(i % 4) + ")V", new Bytes().u1(RETURN));
            type = writer.returning("last", names[0].length()).define(loader);
        }
        assert type.getSuperclass().getMethod("last").invoke(type.getConstructor().newInstance()).equals(5);
    }

    /** Each takes two of the constants. All declare one method, which only the last, extending the others, implements. */
    static void interfaces() throws Exception {
        Loader loader = new Loader();
        Writer last = new Writer(INTERFACE, "Last", OBJECT).returning("shared", -1);
        for (int i = 0; last.constants < MOST - 1; i++) {
            new Writer(INTERFACE, "I" + i, OBJECT).declare(ABSTRACT, "shared", "()I", null).returning("m" + i, i).define(loader);
            last.implement("I" + i);
        }
        Class<?> top = last.define(loader), middle = top.getInterfaces()[30000];
        Object instance = new Writer(PUBLIC, "Limit", OBJECT).implement("Last").constructible(OBJECT).define(loader).getConstructor().newInstance();
        assert middle.getMethod("shared").invoke(instance).equals(-1) && middle.getMethod("m30000").invoke(instance).equals(30000);
    }

    static void deepHierarchy() throws Exception {
        Loader loader = new Loader();
        Class<?> first = new Writer(PUBLIC, "C0", OBJECT).constructible(OBJECT).returning("depth", 0).define(loader), type = first;
        for (int i = 1; i <= 2000; i++) type = new Writer(PUBLIC, "C" + i, "C" + (i - 1)).constructible("C" + (i - 1)).returning("depth", i).define(loader);
        assert first.getMethod("depth").invoke(type.getConstructor().newInstance()).equals(2000);
    }

    /** There are 2 to the power of 300 paths from the bottom to the top. */
    static void lattice() throws Exception {
        Loader loader = new Loader();
        Class<?> first = new Writer(INTERFACE, "A0", OBJECT).returning("depth", 0).define(loader);
        new Writer(INTERFACE, "B0", OBJECT).define(loader);
        for (int i = 1; i <= 300; i++) {
            new Writer(INTERFACE, "A" + i, OBJECT).implement("A" + (i - 1)).implement("B" + (i - 1)).returning("depth", i).define(loader);
            new Writer(INTERFACE, "B" + i, OBJECT).implement("A" + (i - 1)).implement("B" + (i - 1)).define(loader);
        }
        Class<?> type = new Writer(PUBLIC, "Limit", OBJECT).implement("B300").implement("A300").constructible(OBJECT).define(loader);
        assert first.getMethod("depth").invoke(type.getConstructor().newInstance()).equals(300);
    }

    static Class<?> makingArrays(int dimensions) {
        Writer writer = new Writer(PUBLIC, "Limit", OBJECT).constructible(OBJECT);
        Bytes code = new Bytes();
        for (int i = 0; i < 255; i++) code.u1(ICONST_0 + 1);
        code.u1(MULTIANEWARRAY).u2(writer.type("[".repeat(dimensions) + "Ljava/lang/String;")).u1(255, ARETURN);
        return writer.simple(PUBLIC, "make", "()" + "[".repeat(255) + "Ljava/lang/Object;", code).define(new Loader());
    }

    static Class<?> summing(int arguments) {
        Bytes code = new Bytes().u1(ICONST_0);
        for (int i = 0; i < arguments; i++) code.u1(ICONST_3, IMUL, ILOAD, i, IADD);
        Writer writer = new Writer(PUBLIC, "Limit", OBJECT).constructible(OBJECT);
        String descriptor = "(" + "I".repeat(arguments) + ")I";
        Bytes caller = new Bytes();
        for (int i = 0; i < arguments; i++) caller.u1(SIPUSH).u2(i);
        caller.u1(INVOKESTATIC).u2(writer.method("Limit", "sum", descriptor)).u1(IRETURN);
        return writer.simple(STATIC, "sum", descriptor, code.u1(IRETURN)).simple(PUBLIC, "call", "()I", caller).define(new Loader());
    }

    static void dimensionsAndArguments() throws Exception {
        Class<?> arrays = makingArrays(255), sums = summing(255);
        int sum = 0;
        for (int i = 0; i < 255; i++) sum = 3 * sum + i;
        for (int round = 0; round < 20; round++) {
            Object array = call(arrays, "make");
            for (int i = 1; i < 255; i++) array = Array.get(array, 0);
            assert Arrays.equals((String[]) array, new String[1]) && call(sums, "call").equals(sum);
        }
        for (Runnable tooMany : List.<Runnable>of(() -> makingArrays(256), () -> summing(256))) {
            try {
                tooMany.run();
                assert false;
            } catch (ClassFormatError expected) {
                assert expected.getMessage().matches("(Array type descriptor has more than 255 dim|Too many arguments).*") : expected;
            }
        }
    }

    interface Case { void run() throws Exception; }

    public static void main(String[] args) throws Exception {
        Map<String, Function<Body, IntBinaryOperator>> shapes = new LinkedHashMap<>();
        Random random = new Random(1);
        shapes.put("expression", FormatLimits::longExpression);
        shapes.put("stack", FormatLimits::deepStack);
        shapes.put("frames", FormatLimits::frameAtEveryByte);
        shapes.put("objects", FormatLimits::manyObjects);
        shapes.put("locks", FormatLimits::nestedLocks);
        shapes.put("tableswitch", b -> hugeSwitch(b, true));
        shapes.put("lookupswitch", b -> hugeSwitch(b, false));
        shapes.put("catches", FormatLimits::handlersInARow);
        shapes.put("handlers", b -> overlappingHandlers(b, MOST));
        shapes.put("overlaps", b -> overlappingHandlers(b, 200));
        shapes.put("tangles", b -> overlappingHandlers(b, 4096));
        shapes.put("branches", b -> graph(b, size -> i -> i + 2));
        shapes.put("loops", b -> graph(b, size -> i -> i));
        shapes.put("nest", b -> graph(b, size -> i -> i < size / 2 ? i + 1 : size - 1 - i));
        shapes.put("irreducible", b -> graph(b, size -> i -> random.nextInt(size)));
        shapes.put("backwards", FormatLimits::backwards);

        Map<String, Case> cases = new LinkedHashMap<>();
        shapes.forEach((name, shape) -> {
            cases.put(name + "/largest", () -> checkMethod(new Body(MOST, MOST, 500), shape, 1, 2));
            cases.put(name + "/called", () -> checkMethod(new Body(MOST_COMPILED, 330, 150), shape, CALLS));
            cases.put(name + "/looping", () -> checkMethod(new Body(MOST_COMPILED, 250, 30), shape, 200));
        });
        cases.put("loops/crowded", () -> checkMethod(new Body(MOST_COMPILED, 1030, 300), shapes.get("loops"), CALLS));
        cases.put("class/constants", FormatLimits::constants);
        cases.put("class/fields", FormatLimits::fields);
        cases.put("class/methods", FormatLimits::methods);
        cases.put("class/interfaces", FormatLimits::interfaces);
        cases.put("class/hierarchy", FormatLimits::deepHierarchy);
        cases.put("class/lattice", FormatLimits::lattice);
        cases.put("class/arguments", FormatLimits::dimensionsAndArguments);
        for (Map.Entry<String, Case> each : cases.entrySet()) {
            if (args.length > 0 && !each.getKey().matches(args[0])) continue;
            System.out.println(each.getKey());
            each.getValue().run();
        }
    }
}
