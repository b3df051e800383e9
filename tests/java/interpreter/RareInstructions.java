// Instructions and operands that javac seldom or never emits, run often enough to be compiled as well.
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.TreeSet;
import java.util.function.Consumer;

public class RareInstructions {
    static final ClassDesc PROBE = ClassDesc.of("Probe");
    static final MethodTypeDesc INT_TO_INT = MethodTypeDesc.of(CD_int, CD_int);
    static final int MANY_FIELDS = 9000;

    static void run(String what, int fields, Consumer<CodeBuilder> body) throws Throwable {
        byte[] bytes = ClassFile.of().build(PROBE, c -> {
            c.withMethodBody("run", INT_TO_INT, ClassFile.ACC_STATIC, body).withField("flag", CD_boolean, ClassFile.ACC_STATIC)
                    .withMethodBody(INIT_NAME, MTD_void, 0, b -> b.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            for (ClassDesc narrow : new ClassDesc[] {CD_boolean, CD_byte, CD_char, CD_short}) {
                c.withMethodBody("narrow", MethodTypeDesc.of(narrow, CD_int), ClassFile.ACC_STATIC, b -> b.iload(0).ireturn());
            }
            for (int i = 0; i < fields; i++) c.withField("f" + i, CD_long, 0);
        });
        MethodHandles.Lookup hidden = MethodHandles.lookup().defineHiddenClass(bytes, true);
        var probe = hidden.findStatic(hidden.lookupClass(), "run", MethodType.methodType(int.class, int.class));
        TreeSet<String> outcomes = new TreeSet<>();
        for (int i = 0; i < 1200; i++) {
            try {
                outcomes.add(Integer.toString((int) probe.invokeExact(0x1f0fe)));
            } catch (RuntimeException e) {
                outcomes.add(e.getClass().getSimpleName());
            }
        }
        System.out.println(what + ": " + outcomes);
    }

    static void run(String what, Consumer<CodeBuilder> body) throws Throwable { run(what, 0, body); }

    /** Shuffles 1, 2, 3, 4 and reads the stack as a decimal number, top first. */
    static void shuffle(Opcode opcode, int depth) throws Throwable {
        run(opcode.name(), b -> {
            b.iconst_1().iconst_2().iconst_3().iconst_4().with(StackInstruction.of(opcode));
            for (int i = 1; i < depth; i++) b.bipush(10).imul().iadd();
            b.ireturn();
        });
    }

    public static void main(String[] args) throws Throwable {
        shuffle(Opcode.POP2, 2);
        shuffle(Opcode.SWAP, 4);
        for (Opcode opcode : new Opcode[] {Opcode.DUP, Opcode.DUP_X1, Opcode.DUP_X2}) shuffle(opcode, 5);
        for (Opcode opcode : new Opcode[] {Opcode.DUP2, Opcode.DUP2_X1, Opcode.DUP2_X2}) shuffle(opcode, 6);
        for (ClassDesc narrow : new ClassDesc[] {CD_boolean, CD_byte, CD_char, CD_short}) {
            run("return " + narrow.displayName(), b -> b.iload(0).invokestatic(PROBE, "narrow", MethodTypeDesc.of(narrow, CD_int)).ireturn());
        }
        run("boolean field", b -> b.iload(0).putstatic(PROBE, "flag", CD_boolean).getstatic(PROBE, "flag", CD_boolean).ireturn());
        run("boolean element", b -> b.iconst_1().newarray(java.lang.classfile.TypeKind.BOOLEAN).dup().iconst_0().iconst_3().bastore()
                .iconst_0().baload().ireturn());
        run("wide locals", b -> b.iload(0).istore(300).iinc(300, -30000).iload(300).i2l().lstore(1000).ldc("text").astore(2000)
                .lload(1000).l2i().aload(2000).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).iadd().ireturn());
        run("far jump", b -> {
            Label far = b.newLabel();
            b.iload(0).ifne(far);
            for (int i = 0; i < 33_000; i++) b.nop();
            b.labelBinding(far).iload(0).ireturn();
        });
        run("loop over an operand", b -> {
            b.iconst_0().bipush(50).istore(0);
            Label again = b.newBoundLabel();
            b.iload(0).iadd().iinc(0, -1).iload(0).ifgt(again).ireturn();
        });
        run("field beyond 64 KiB", MANY_FIELDS, b -> b.new_(PROBE).dup().invokespecial(PROBE, INIT_NAME, MTD_void).dup().iload(0).i2l()
                .putfield(PROBE, "f" + (MANY_FIELDS - 1), CD_long).getfield(PROBE, "f" + (MANY_FIELDS - 1), CD_long).l2i().ireturn());
        run("null cast to a missing class", b -> b.aconst_null().checkcast(ClassDesc.of("Absent")).instanceOf(ClassDesc.of("Absent")).ireturn());
        run("exit without enter", b -> b.ldc("lock").monitorexit().iconst_0().ireturn());
        run("locks released out of order", b -> b.ldc("a").monitorenter().ldc("b").monitorenter().ldc("a").monitorexit().ldc("b")
                .invokestatic(ClassDesc.of("java.lang.Thread"), "holdsLock", MethodTypeDesc.of(CD_boolean, CD_Object)).ldc("b").monitorexit().ireturn());
    }
}
