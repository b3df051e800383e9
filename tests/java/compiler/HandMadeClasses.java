// Compiled code gives bytecode that javac never emits the same meaning as the interpreter does.
// flags: -Xbatch
// modes: default interpreter
import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;

public class HandMadeClasses {
    public interface Subject {
        int get();

        void set(int value);
    }

    static final MethodTypeDesc GET = MethodTypeDesc.of(CD_int), SET = MethodTypeDesc.of(CD_void, CD_int);

    static Subject define(ClassDesc name, Consumer<ClassBuilder> members) throws ReflectiveOperationException {
        byte[] bytes = ClassFile.of().build(name, type -> {
            type.withVersion(ClassFile.JAVA_8_VERSION, 0).withInterfaceSymbols(ClassDesc.of(Subject.class.getName()));
            type.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                    code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            members.accept(type);
        });
        return (Subject) MethodHandles.lookup().defineClass(bytes).getConstructor().newInstance();
    }

    static void staticFinalIsAssignedLate() throws ReflectiveOperationException {
        ClassDesc name = ClassDesc.of("Reassigns");
        Subject subject = define(name, type -> type.withField("value", CD_int, ACC_STATIC | ACC_FINAL)
                .withMethodBody("get", GET, ACC_PUBLIC, code -> code.getstatic(name, "value", CD_int).ireturn())
                .withMethodBody("set", SET, ACC_PUBLIC, code -> code.iload(1).putstatic(name, "value", CD_int).return_()));
        for (int value = 0; value < 3; value++) {
            subject.set(value);
            for (int i = 0; i < 5000; i++) assert subject.get() == value;
        }
    }

    static void classIsInstantiated() throws ReflectiveOperationException {
        Subject subject = define(ClassDesc.of("MakesClass"),
                type -> type.withMethodBody("get", GET, ACC_PUBLIC, code -> code.new_(CD_Class).pop().iconst_0().ireturn()));
        for (int i = 0; i < 5000; i++) {
            try {
                subject.get();
                throw new AssertionError("a Class was made in call " + i);
            } catch (IllegalAccessError expected) {
                assert expected.getMessage().equals("java.lang.Class");
            }
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        staticFinalIsAssignedLate();
        classIsInstantiated();
    }
}
