// javac: -g
// Classes with random damage get the errors that HotSpot gives them: the expected output is its own.
// Errors other than VerifyError are not told apart, as one change can cause several and their order is open.
// Arguments: the seed and the number of rounds. With them, each outcome is printed with its message.
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.AbstractList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;

public class DamagedClasses {
    static class Sample extends AbstractList<String> {
        static final long LIMIT = 1L << 40;
        private final String[][] rows;

        Sample(int count) { rows = new String[count > 0 ? count : 1][2]; }

        @Override public int size() { return modCount + rows.length; }

        @Override public synchronized String get(int index) throws IllegalStateException {
            double total = 0;
            for (long i = 0; i < LIMIT; i += index) {
                try {
                    switch (index) {
                        case 1, 2, 3 -> total += rows[index][0].length();
                        default -> rows[0][1] = new String(total > 1 ? "many" : "few");
                    }
                } catch (ClassCastException | ArithmeticException e) {
                    throw new IllegalStateException(e);
                } finally {
                    modCount++;
                }
            }
            IntSupplier later = () -> index;
            return "at " + later.getAsInt();
        }
    }

    record Pair<T>(T first, @Deprecated long second) {}

    static byte[] oldClass() {
        return ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of("Old"), c -> c.withVersion(49, 0)
                .withMethodBody("run", MethodTypeDesc.of(CD_int, CD_int, CD_String), ClassFile.ACC_STATIC, code -> {
                    Label outer = code.newLabel(), inner = code.newLabel(), handler = code.newLabel(), start = code.newBoundLabel();
                    code.with(JsrInstruction.of(outer)).aload(1).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).ireturn();
                    code.labelBinding(handler).astore(4).with(JsrInstruction.of(outer)).aload(4).athrow();
                    code.labelBinding(outer).astore(2).iload(0).ifeq(start).with(JsrInstruction.of(inner)).with(RetInstruction.of(2));
                    code.labelBinding(inner).dup().astore(3).pop().iinc(0, -1).with(RetInstruction.of(3));
                    code.exceptionCatchAll(start, handler, handler);
                }));
    }

    static byte[] bytesOf(Class<?> type) throws Exception {
        return type.getResourceAsStream(type.getName() + ".class").readAllBytes();
    }

    /** Null if the class links. None of its code is run. */
    static Throwable link(byte[] file) {
        try {
            new ClassLoader() {
                Class<?> define() { return defineClass(null, file, 0, file.length); }
            }.define().getFields();
            return null;
        } catch (LinkageError | SecurityException e) {
            return e;
        }
    }

    public static void main(String[] args) throws Exception {
        long seed = args.length > 0 ? Long.parseLong(args[0]) : 1;
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 400;
        System.out.println("seed " + seed);
        Random random = new Random(seed);
        for (byte[] original : List.of(bytesOf(Sample.class), bytesOf(Pair.class), oldClass())) {
            assert link(original) == null : link(original);
            for (int round = 1; round <= rounds; round++) {
                byte[] file = original.clone();
                // Text fills the first half of a file, and its structure is in the second.
                int at = file.length - 1 - random.nextInt(file.length / (round % 4 == 0 ? 1 : 2));
                int[] choices = {random.nextInt(), file[at] + 1, file[at] - 1, file[at] ^ 1 << random.nextInt(8)};
                file[at] = (byte) choices[random.nextInt(choices.length)];
                Throwable error = link(file);
                if (args.length > 0) System.out.println(at + " " + file[at] + " " + String.valueOf(error).lines().findFirst().get());
                else System.out.print((error == null ? "." : error instanceof VerifyError ? "V" : "E") + (round % 100 == 0 ? "\n" : ""));
            }
        }
    }
}
