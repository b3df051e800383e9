// Generates random methods twice, as Subject and as Oracle. Only Subject is compiled, and the two must agree on every
// input. Inputs start tame and turn wild, so that compiled code meets what it has bet against.
// Arguments: the first seed and the number of programs.
// flags: -Xbatch -XX:CompileThreshold=100 -XX:CompileOnly=Subject*::*
// modes: default stress colored
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

public class RandomBytecode {
    public interface Program { long run(int a, long b, Box box, int[] array); }

    public static class Box {
        static Box escaped;
        int number;
        byte small;
        long wide;
        double real;
        volatile int shared;
        Box next;

        Box(int number) { this.number = number; }
        int weigh(int x) { return x + number; }
        synchronized int share(int x) { return shared += 100 / (x + 128); }
        static Box of(int x) { return (x & 63) == 63 ? null : (x & 48) == 48 ? new Heavy(x) : (x & 48) == 32 ? new Light(x) : new Box(x); }
        static boolean isEven(int x) { return x % 2 == 0; }

        static long digest(Box box) {
            long sum = 0;
            for (int depth = 0; box != null && depth < 3; depth++, box = box.next) {
                sum = sum * 31 + box.number + box.small + box.wide + Double.doubleToLongBits(box.real) + box.shared + box.weigh(1);
            }
            return sum;
        }
    }

    static class Heavy extends Box {
        Heavy(int number) { super(number); }
        @Override int weigh(int x) { return number++ * x; }
    }

    static final class Light extends Box {
        Light(int number) { super(number); }
        @Override int weigh(int x) { return number / (x + 1); }
    }

    static final ClassDesc BOX = ClassDesc.of("RandomBytecode$Box"), HEAVY = ClassDesc.of("RandomBytecode$Heavy");
    static final ClassDesc FAILURE = ClassDesc.of("java.lang.RuntimeException"), MATH = ClassDesc.of("java.lang.Math");
    static final MethodTypeDesc SIGNATURE = MethodTypeDesc.of(CD_long, CD_int, CD_long, BOX, CD_int.arrayType());
    static final int METHODS = 4;
    static final long[] EDGES = {0, 1, -1, 2, 7, 31, 32, 63, 255, -128, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};

    /** Writes one method. Every local is set at its start, so a jump may lead anywhere that holds the same locks. */
    static final class Writer {
        static final int A = 0, B = 1, ARGUMENT_BOX = 3, ARRAY = 4, FUEL = 5, REAL = 6, COUNTERS = 8, MAX_COUNTERS = 6, LOCK = 21;
        static final int[] INTS = {A, 14, 15}, LONGS = {B, 16}, BOXES = {ARGUMENT_BOX, 18, 19}, ARRAYS = {ARRAY, 20};

        final Random random;
        final CodeBuilder code;
        final ClassDesc owner;
        final int index;
        final List<Label> landings = new ArrayList<>(), unplaced = new ArrayList<>();
        final List<Integer> activeCounters = new ArrayList<>();
        final boolean jumpsAnywhere;
        int counters;
        boolean locked, inTry;

        Writer(Random random, CodeBuilder code, ClassDesc owner, int index) {
            this.random = random;
            this.code = code;
            this.owner = owner;
            this.index = index;
            jumpsAnywhere = random.nextInt(5) == 0;
        }

        int pick(int[] choices) { return choices[random.nextInt(choices.length)]; }
        Opcode pick(Opcode... choices) { return choices[random.nextInt(choices.length)]; }
        void operate(Opcode... choices) { code.with(OperatorInstruction.of(pick(choices))); }
        /** Whether to write something that often throws. Too much of it would leave the rest of a method unrun. */
        boolean risks() { return random.nextInt(inTry ? 2 : 12) == 0; }
        long edge() { return EDGES[random.nextInt(EDGES.length)]; }

        void method() {
            code.iconst_5().istore(FUEL).iload(A).i2d().dstore(REAL).iconst_1().istore(14).iconst_3().istore(15).lconst_1().lstore(16);
            for (int i = 0; i < MAX_COUNTERS; i++) code.iconst_0().istore(COUNTERS + i);
            newBox();
            code.astore(18);
            newBox();
            code.astore(19).iconst_4().newarray(TypeKind.INT).astore(20);
            for (int i = jumpsAnywhere ? 3 : 0; i > 0; i--) landings.add(code.newLabel());
            unplaced.addAll(landings);
            for (int i = index == 0 ? 2 : 6; i > 0; i--) statement(index == 0 ? 1 : 3);
            unplaced.forEach(code::labelBinding);
            code.lconst_0();
            for (int local : INTS) code.iload(local).i2l().ladd().loadConstant(31L).lmul();
            for (int local : LONGS) code.lload(local).lxor();
            code.dload(REAL).invokestatic(CD_Double, "doubleToLongBits", MethodTypeDesc.of(CD_long, CD_double)).ladd();
            code.aload(18).getfield(BOX, "number", CD_int).i2l().ladd().lreturn();
        }

        void newBox() { code.new_(BOX).dup().iload(pick(INTS)).invokespecial(BOX, INIT_NAME, MethodTypeDesc.of(CD_void, CD_int)); }

        void box(int depth) {
            switch (risks() ? random.nextInt(4) : random.nextInt(8) * 3) {
                case 0 -> newBox();
                case 1 -> {
                    integer(depth - 1);
                    code.invokestatic(BOX, "of", MethodTypeDesc.of(BOX, CD_int));
                }
                case 2 -> code.aload(ARGUMENT_BOX).getfield(BOX, "next", BOX);
                default -> code.aload(pick(BOXES));
            }
        }

        void element(int depth) {
            code.aload(pick(ARRAYS));
            if (activeCounters.isEmpty() || random.nextInt(4) == 0) {
                integer(depth - 1);
                code.loadConstant(risks() ? 7 : 3).iand();
            } else {
                code.iload(activeCounters.get(random.nextInt(activeCounters.size())));
                if (risks()) code.loadConstant(random.nextInt(3) - 1).iadd();
            }
        }

        void integer(int depth) {
            switch (depth <= 0 ? random.nextInt(4) : random.nextInt(19)) {
                case 0 -> code.loadConstant((int) edge());
                case 1, 2, 3 -> code.iload(pick(INTS));
                case 4, 5, 6 -> {
                    integer(depth - 1);
                    integer(depth - 1);
                    if (risks()) operate(Opcode.IDIV, Opcode.IREM);
                    else operate(Opcode.IADD, Opcode.ISUB, Opcode.IMUL, Opcode.IAND, Opcode.IOR, Opcode.IXOR, Opcode.ISHL, Opcode.ISHR, Opcode.IUSHR);
                }
                case 7 -> {
                    integer(depth - 1);
                    code.conversion(TypeKind.INT, List.of(TypeKind.BYTE, TypeKind.CHAR, TypeKind.SHORT).get(random.nextInt(3)));
                }
                case 8 -> {
                    wide(depth - 1);
                    code.l2i();
                }
                case 9 -> {
                    real(depth - 1);
                    code.d2i();
                }
                case 10, 11 -> {
                    box(depth);
                    code.getfield(BOX, random.nextInt(6) == 0 ? "shared" : "number", CD_int);
                }
                case 12 -> code.aload(pick(BOXES)).getfield(BOX, "small", CD_byte);
                case 13, 14 -> {
                    element(depth);
                    code.iaload();
                }
                case 15 -> {
                    box(depth);
                    integer(depth - 1);
                    code.invokevirtual(BOX, random.nextInt(4) == 0 ? "share" : "weigh", MethodTypeDesc.of(CD_int, CD_int));
                }
                case 16 -> {
                    integer(depth - 1);
                    integer(depth - 1);
                    code.invokestatic(MATH, random.nextBoolean() ? "min" : "max", MethodTypeDesc.of(CD_int, CD_int, CD_int));
                }
                case 17 -> {
                    integer(depth - 1);
                    code.invokestatic(CD_Integer, "valueOf", MethodTypeDesc.of(CD_Integer, CD_int)).invokevirtual(CD_Integer, "intValue", MethodTypeDesc.of(CD_int));
                }
                default -> either(depth - 1, () -> integer(depth - 1), () -> integer(depth - 1));
            }
        }

        void wide(int depth) {
            switch (depth <= 0 ? random.nextInt(3) : random.nextInt(9)) {
                case 0 -> code.loadConstant(edge());
                case 1, 2 -> code.lload(pick(LONGS));
                case 3, 4 -> {
                    wide(depth - 1);
                    wide(depth - 1);
                    if (risks()) operate(Opcode.LDIV, Opcode.LREM);
                    else operate(Opcode.LADD, Opcode.LSUB, Opcode.LMUL, Opcode.LAND, Opcode.LOR, Opcode.LXOR);
                }
                case 5 -> {
                    wide(depth - 1);
                    integer(depth - 1);
                    operate(Opcode.LSHL, Opcode.LSHR, Opcode.LUSHR);
                }
                case 6 -> code.aload(pick(BOXES)).getfield(BOX, "wide", CD_long);
                case 7 -> {
                    integer(depth - 1);
                    code.i2l();
                }
                default -> {
                    integer(depth - 1);
                    wide(depth - 1);
                    box(depth);
                    code.aload(pick(ARRAYS));
                    if (index == 0) code.pop2().dup2_x1().pop2().pop();
                    else code.invokestatic(owner, "m" + (activeCounters.isEmpty() ? random.nextInt(index) : 0), SIGNATURE);
                }
            }
        }

        void real(int depth) {
            switch (depth <= 0 ? random.nextInt(2) : random.nextInt(6)) {
                case 0 -> code.loadConstant(new double[] {0.0, -0.0, 0.5, -3.25, 1e300, Double.NaN}[random.nextInt(6)]);
                case 1 -> code.dload(REAL);
                case 2 -> code.aload(pick(BOXES)).getfield(BOX, "real", CD_double);
                case 3 -> {
                    wide(depth - 1);
                    code.l2f().fneg().f2d();
                }
                default -> {
                    real(depth - 1);
                    real(depth - 1);
                    operate(Opcode.DADD, Opcode.DSUB, Opcode.DMUL, Opcode.DDIV, Opcode.DREM);
                }
            }
        }

        void jumpSometimes(int depth, Label target) {
            Opcode againstZero = pick(Opcode.IFEQ, Opcode.IFNE, Opcode.IFLT, Opcode.IFGE, Opcode.IFGT, Opcode.IFLE);
            switch (random.nextInt(8)) {
                case 0 -> {
                    wide(depth);
                    wide(depth);
                    code.lcmp().branch(againstZero, target);
                }
                case 1 -> {
                    real(depth);
                    real(depth);
                    operate(Opcode.DCMPL, Opcode.DCMPG);
                    code.branch(againstZero, target);
                }
                case 2 -> {
                    box(depth);
                    code.instanceOf(HEAVY).branch(againstZero, target);
                }
                case 3 -> {
                    box(depth);
                    if (random.nextBoolean()) code.ifnull(target);
                    else code.aload(pick(BOXES)).if_acmpne(target);
                }
                case 4 -> {
                    integer(depth);
                    if (random.nextBoolean()) code.invokestatic(BOX, "isEven", MethodTypeDesc.of(CD_boolean, CD_int));
                    code.branch(againstZero, target);
                }
                default -> {
                    integer(depth);
                    integer(depth);
                    code.branch(pick(Opcode.IF_ICMPEQ, Opcode.IF_ICMPNE, Opcode.IF_ICMPLT, Opcode.IF_ICMPGE, Opcode.IF_ICMPGT, Opcode.IF_ICMPLE), target);
                }
            }
        }

        void either(int depth, Runnable first, Runnable second) {
            Label other = code.newLabel(), end = code.newLabel();
            jumpSometimes(depth, other);
            first.run();
            code.goto_(end).labelBinding(other);
            second.run();
            code.labelBinding(end);
        }

        void statements(int depth) {
            for (int i = random.nextInt(3); i >= 0; i--) statement(depth);
        }

        void statement(int depth) {
            if (!locked && !unplaced.isEmpty() && random.nextInt(5) == 0) code.labelBinding(unplaced.removeLast());
            switch (depth <= 0 ? random.nextInt(10) : random.nextInt(19)) {
                case 0, 1 -> {
                    integer(3);
                    code.istore(pick(INTS));
                }
                case 2 -> {
                    wide(2);
                    code.lstore(pick(LONGS));
                }
                case 3 -> {
                    real(2);
                    code.dstore(REAL);
                }
                case 4, 5 -> storeField();
                case 6, 7 -> {
                    element(2);
                    integer(2);
                    code.iastore();
                }
                case 8 -> {
                    box(2);
                    code.astore(19);
                }
                case 9 -> {
                    // Only the wild inputs get here.
                    Label end = code.newLabel();
                    code.iload(pick(INTS)).loadConstant(Integer.MAX_VALUE).if_icmpne(end);
                    if (random.nextBoolean()) code.aload(pick(BOXES)).putstatic(BOX, "escaped", BOX);
                    else code.new_(FAILURE).dup().invokespecial(FAILURE, INIT_NAME, MTD_void).athrow();
                    code.labelBinding(end);
                }
                case 10, 11 -> either(1, () -> statements(depth - 1), () -> statements(depth - 1));
                case 12, 13, 14 -> loop(depth);
                case 15, 16 -> attempt(depth);
                case 17 -> choose(depth);
                default -> {
                    if (locked) return;
                    if (jumpsAnywhere) code.iinc(FUEL, -1).iload(FUEL).ifgt(landings.get(random.nextInt(landings.size())));
                    else lock(depth);
                }
            }
        }

        void storeField() {
            code.aload(pick(BOXES));
            switch (random.nextInt(6)) {
                case 0 -> {
                    wide(2);
                    code.putfield(BOX, "wide", CD_long);
                }
                case 1 -> {
                    real(1);
                    code.putfield(BOX, "real", CD_double);
                }
                case 2 -> {
                    box(1);
                    code.putfield(BOX, "next", BOX);
                }
                default -> {
                    integer(2);
                    if (random.nextInt(3) == 0) code.putfield(BOX, "small", CD_byte);
                    else code.putfield(BOX, "number", CD_int);
                }
            }
        }

        void loop(int depth) {
            if (counters == MAX_COUNTERS || activeCounters.size() == 2) return;
            int counter = COUNTERS + counters++, array = pick(ARRAYS), step = 1 + random.nextInt(4) / 3, low = random.nextInt(2);
            boolean up = random.nextInt(3) != 0, inclusive = up ? risks() : random.nextBoolean();
            Runnable high = random.nextBoolean() ? () -> code.aload(array).arraylength() : () -> code.iload(A).iconst_3().iand();
            Runnable first = up ? () -> code.loadConstant(low) : () -> { high.run(); code.iconst_1().isub(); };
            Label header = code.newLabel(), end = code.newLabel();
            first.run();
            code.istore(counter).labelBinding(header).iload(counter);
            if (up) high.run();
            else code.loadConstant(low);
            code.branch(up ? inclusive ? Opcode.IF_ICMPGT : Opcode.IF_ICMPGE : inclusive ? Opcode.IF_ICMPLT : Opcode.IF_ICMPLE, end);
            activeCounters.add(counter);
            if (random.nextInt(4) == 0) jumpSometimes(1, end);
            statements(depth - 1);
            activeCounters.removeLast();
            code.iinc(counter, up ? step : -step).goto_(header).labelBinding(end);
        }

        void attempt(int depth) {
            Label start = code.newBoundLabel(), handler = code.newLabel(), end = code.newLabel();
            boolean wasInTry = inTry;
            inTry = true;
            code.nop();
            statements(depth - 1);
            inTry = wasInTry;
            code.goto_(end).labelBinding(handler).pop().iinc(15, 1);
            statement(depth - 1);
            String caught = List.of("RuntimeException", "RuntimeException", "ArithmeticException", "NullPointerException", "IndexOutOfBoundsException").get(random.nextInt(5));
            code.labelBinding(end).exceptionCatch(start, handler, handler, ClassDesc.of("java.lang." + caught));
        }

        void choose(int depth) {
            Label end = code.newLabel();
            List<SwitchCase> cases = List.of(SwitchCase.of(0, code.newLabel()), SwitchCase.of(1, code.newLabel()), SwitchCase.of(3, code.newLabel()));
            integer(1);
            code.iconst_3().iand();
            if (random.nextBoolean()) code.tableswitch(end, cases);
            else code.lookupswitch(end, cases);
            for (SwitchCase each : cases) {
                code.labelBinding(each.target());
                statement(depth - 1);
                if (random.nextBoolean()) code.goto_(end);
            }
            code.labelBinding(end);
        }

        void lock(int depth) {
            Label handler = code.newLabel(), bodyEnd = code.newLabel(), end = code.newLabel();
            code.aload(pick(BOXES)).dup().astore(LOCK).monitorenter();
            Label start = code.newBoundLabel();
            locked = true;
            code.nop();
            statements(depth - 1);
            locked = false;
            code.labelBinding(bodyEnd).aload(LOCK).monitorexit().goto_(end).labelBinding(handler).aload(LOCK).monitorexit().athrow();
            code.labelBinding(end).exceptionCatchAll(start, bodyEnd, handler);
        }
    }

    static Program generate(String name, long seed) throws ReflectiveOperationException {
        ClassDesc owner = ClassDesc.of(name + seed);
        byte[] bytes = ClassFile.of().build(owner, builder -> {
            builder.withInterfaceSymbols(ClassDesc.of("RandomBytecode$Program"));
            builder.withMethodBody(INIT_NAME, MTD_void, 0, code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            builder.withMethodBody("run", SIGNATURE, ClassFile.ACC_PUBLIC,
                    code -> code.iload(1).lload(2).aload(4).aload(5).invokestatic(owner, "m" + (METHODS - 1), SIGNATURE).lreturn());
            for (int i = 0; i < METHODS; i++) {
                int index = i;
                builder.withMethodBody("m" + index, SIGNATURE, ClassFile.ACC_STATIC,
                        code -> new Writer(new Random(seed * 1_000_003 + index * 7919L), code, owner, index).method());
            }
        });
        return (Program) MethodHandles.lookup().defineClass(bytes).getDeclaredConstructor().newInstance();
    }

    static long completed;

    /** Everything that one call can be seen to have done. */
    static long observe(Program program, int a, long b, int length) {
        Box box = Box.of(a);
        if (box != null) box.next = Box.of((int) b);
        int[] array = length < 0 ? null : new int[length];
        Box.escaped = null;
        long outcome;
        try {
            outcome = program.run(a, b, box, array);
            completed++;
        } catch (RuntimeException e) {
            outcome = e.getClass().getName().hashCode();
        }
        assert box == null || !Thread.holdsLock(box);
        return ((outcome * 31 + Box.digest(box)) * 31 + Box.digest(Box.escaped)) * 31 + Arrays.hashCode(array);
    }

    public static void main(String[] args) throws Exception {
        long first = args.length > 0 ? Long.parseLong(args[0]) : 1, count = args.length > 1 ? Long.parseLong(args[1]) : 60, checksum = 0;
        for (long seed = first; seed < first + count; seed++) {
            Program subject = generate("Subject", seed), oracle = generate("Oracle", seed);
            Random random = new Random(seed);
            for (int call = 0; call < 600; call++) {
                boolean wild = random.nextInt(800) < call - 150;
                int a = wild ? (int) EDGES[random.nextInt(EDGES.length)] : 1 + random.nextInt(30);
                long b = wild ? EDGES[random.nextInt(EDGES.length)] : 1 + random.nextInt(30);
                int length = wild ? random.nextInt(8) - 1 : 4;
                long expected = observe(oracle, a, b, length);
                if (observe(subject, a, b, length) != expected) throw new AssertionError("seed " + seed + ", call " + call);
                checksum = checksum * 31 + expected;
            }
        }
        assert completed > count * 600 : "most calls have thrown: " + completed;
        System.out.println("seeds " + first + " to " + (first + count - 1) + ": " + checksum);
    }
}
