import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.lang.classfile.Annotation;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/**
 * Writes the jar of result classes. {@code IZ_Result} has the fields {@code int r1} and {@code boolean r2}, and reads
 * "1, true". As in jcstress, there is every mix of up to three types, and up to eight fields of one type.
 */
final class WriteResults {
    private static final String PACKAGE = "org/openjdk/jcstress/infra/results/";
    private static final String LETTERS = "ZBSCIJFDL";
    private static final ClassDesc OBJECTS = ClassDesc.of("java.util.Objects");
    private static final ClassDesc BUILDER = ClassDesc.of("java.lang.StringBuilder");

    private final String letters;
    private final ClassDesc self;

    private WriteResults(String letters) {
        this.letters = letters;
        this.self = ClassDesc.ofInternalName(PACKAGE + letters + "_Result");
    }

    public static void main(String[] args) throws IOException {
        Set<String> shapes = new TreeSet<>();
        for (String first : LETTERS.split("")) {
            for (int count = 1; count <= 8; count++) {
                shapes.add(first.repeat(count));
            }
            for (String second : LETTERS.split("")) {
                shapes.add(first + second);
                for (String third : LETTERS.split("")) {
                    shapes.add(first + second + third);
                }
            }
        }
        try (var jar = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(args[0]))))) {
            for (String shape : shapes) {
                jar.putNextEntry(new JarEntry(PACKAGE + shape + "_Result.class"));
                jar.write(new WriteResults(shape).build());
            }
        }
    }

    private byte[] build() {
        int open = ClassFile.ACC_PUBLIC;
        return ClassFile.of().build(self, type -> {
            type.withFlags(open | ClassFile.ACC_FINAL);
            type.withInterfaceSymbols(ClassDesc.of("java.io.Serializable"));
            type.with(RuntimeVisibleAnnotationsAttribute.of(
                    Annotation.of(ClassDesc.of("org.openjdk.jcstress.annotations.Result"))));
            for (int i = 0; i < letters.length(); i++) {
                type.withField("r" + (i + 1), typeOf(i), open);
            }
            type.withMethodBody(INIT_NAME, MTD_void, open,
                    code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            type.withMethodBody("hashCode", MethodTypeDesc.of(CD_int), open, this::writeHashCode);
            type.withMethodBody("equals", MethodTypeDesc.of(CD_boolean, CD_Object), open, this::writeEquals);
            type.withMethodBody("toString", MethodTypeDesc.of(CD_String), open, this::writeToString);
        });
    }

    private void writeHashCode(CodeBuilder code) {
        code.iconst_0();
        for (int i = 0; i < letters.length(); i++) {
            load(code.bipush(31).imul(), 0, i);
            code.invokestatic(helperOf(i), "hashCode", MethodTypeDesc.of(CD_int, typeOf(i))).iadd();
        }
        code.ireturn();
    }

    private void writeEquals(CodeBuilder code) {
        Label different = code.newLabel();
        code.aload(1).instanceOf(self).ifeq(different).aload(1).checkcast(self).astore(2);
        for (int i = 0; i < letters.length(); i++) {
            ClassDesc type = typeOf(i);
            load(code, 0, i);
            load(code, 2, i);
            switch (letters.charAt(i)) {
                case 'L' -> code.invokestatic(OBJECTS, "equals", MethodTypeDesc.of(CD_boolean, type, type))
                        .ifeq(different);
                case 'F', 'D' -> code.invokestatic(helperOf(i), "compare", MethodTypeDesc.of(CD_int, type, type))
                        .ifne(different);
                case 'J' -> code.lcmp().ifne(different);
                default -> code.if_icmpne(different);
            }
        }
        code.iconst_1().ireturn().labelBinding(different).iconst_0().ireturn();
    }

    private void writeToString(CodeBuilder code) {
        code.new_(BUILDER).dup().invokespecial(BUILDER, INIT_NAME, MTD_void);
        for (int i = 0; i < letters.length(); i++) {
            if (i > 0) {
                code.ldc(", ").invokevirtual(BUILDER, "append", MethodTypeDesc.of(BUILDER, CD_String));
            }
            load(code, 0, i);
            ClassDesc widened = "BS".indexOf(letters.charAt(i)) >= 0 ? CD_int : typeOf(i);
            code.invokevirtual(BUILDER, "append", MethodTypeDesc.of(BUILDER, widened));
        }
        code.invokevirtual(BUILDER, "toString", MethodTypeDesc.of(CD_String)).areturn();
    }

    private void load(CodeBuilder code, int local, int field) {
        code.aload(local).getfield(self, "r" + (field + 1), typeOf(field));
    }

    private ClassDesc typeOf(int field) {
        return letters.charAt(field) == 'L' ? CD_Object : ClassDesc.ofDescriptor(letters.substring(field, field + 1));
    }

    /** {@code Integer} for {@code int} and so on, or {@code Objects}. */
    private ClassDesc helperOf(int field) {
        return letters.charAt(field) == 'L'
                ? OBJECTS
                : MethodType.fromMethodDescriptorString("()" + letters.charAt(field), null).wrap().returnType()
                        .describeConstable().orElseThrow();
    }
}
