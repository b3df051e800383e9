package weft.litmus;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Consumer;

/**
 * Generates the classes that call into a test. Reflection would put the library's own accesses in the model's way.
 * And with a loop of its own for each actor, the compiler inlines the actor and runs one state right after another.
 */
final class Glue {
    private static final ClassDesc OBJECTS = CD_Object.arrayType();
    private static final int TEST = 1;
    private static final int STATE = 2;
    private static final int RESULT = 3;
    private static final int THREAD = 4;

    private final Declaration declaration;
    private final MethodHandles.Lookup testPackage;
    private int defined;

    Glue(Declaration declaration) throws IllegalAccessException {
        this.declaration = declaration;
        this.testPackage = MethodHandles.privateLookupIn(declaration.test(), MethodHandles.lookup());
    }

    Maker maker(Class<?> made) throws ReflectiveOperationException {
        ClassDesc type = describe(made);
        Consumer<CodeBuilder> construct = code -> code.new_(type).dup().invokespecial(type, INIT_NAME, MTD_void);
        return define(Maker.class, glue -> {
            addMethod(glue, "make", MethodTypeDesc.of(CD_Object), construct.andThen(CodeBuilder::areturn));
            addMethod(glue, "make", MethodTypeDesc.of(OBJECTS, CD_int), code -> {
                int array = code.allocateLocal(TypeKind.REFERENCE);
                int index = code.allocateLocal(TypeKind.INT);
                code.iload(1).anewarray(type).astore(array);
                loop(code, array, index, () -> {
                    construct.accept(code.aload(array).iload(index));
                    code.aastore();
                });
                code.aload(array).areturn();
            });
        });
    }

    Action action(Method method) throws ReflectiveOperationException {
        return define(Action.class, glue -> {
            ClassDesc thread = describe(Thread.class);
            addMethod(glue, "call", MethodTypeDesc.of(CD_void, CD_Object, CD_Object, CD_Object, thread), code -> {
                call(code, method, type -> code.aload(slotOf(type)).checkcast(describe(type)));
                code.return_();
            });
            if (!declaration.isTermination()) {
                addMethod(glue, "callOnEach", MethodTypeDesc.of(CD_void, CD_Object, OBJECTS, OBJECTS),
                        code -> callOnEach(code, method));
            }
        });
    }

    Recycler recycler(Class<?> owner, List<Field> fields) throws ReflectiveOperationException {
        return define(Recycler.class, glue -> {
            addMethod(glue, "clear", MethodTypeDesc.of(CD_void, OBJECTS), code -> recycle(code, owner, fields, false));
            addMethod(glue, "move", MethodTypeDesc.of(CD_void, OBJECTS, OBJECTS),
                    code -> recycle(code, owner, fields, true));
        });
    }

    private static void recycle(CodeBuilder code, Class<?> owner, List<Field> fields, boolean copiesFirst) {
        ClassDesc type = describe(owner);
        int from = code.parameterSlot(0);
        int to = copiesFirst ? code.parameterSlot(1) : from;
        code.aload(from).checkcast(type.arrayType()).astore(from).aload(to).checkcast(type.arrayType()).astore(to);
        int index = code.allocateLocal(TypeKind.INT);
        loop(code, from, index, () -> {
            for (Field field : fields) {
                ClassDesc fieldType = describe(field.getType());
                if (copiesFirst) {
                    code.aload(to).iload(index).aaload().aload(from).iload(index).aaload();
                    code.getfield(type, field.getName(), fieldType).putfield(type, field.getName(), fieldType);
                }
                code.aload(from).iload(index).aaload();
                switch (TypeKind.from(fieldType)) {
                    case REFERENCE -> code.aconst_null();
                    case LONG -> code.lconst_0();
                    case FLOAT -> code.fconst_0();
                    case DOUBLE -> code.dconst_0();
                    default -> code.iconst_0();
                }
                code.putfield(type, field.getName(), fieldType);
            }
        });
        code.return_();
    }

    /** Casts the arrays once: a cast of each element would load its header, and so wait for the other processor. */
    private void callOnEach(CodeBuilder code, Method method) {
        code.aload(TEST).checkcast(describe(declaration.test())).astore(TEST);
        code.aload(STATE).checkcast(describe(declaration.state()).arrayType()).astore(STATE);
        code.aload(RESULT).checkcast(describe(declaration.result()).arrayType()).astore(RESULT);
        int index = code.allocateLocal(TypeKind.INT);
        loop(code, STATE, index, () -> call(code, method, type -> {
            code.aload(slotOf(type));
            if (slotOf(type) != TEST) {
                code.iload(index).aaload();
            }
        }));
        code.return_();
    }

    private int slotOf(Class<?> type) {
        if (type == declaration.state()) {
            return STATE;
        }
        return type == declaration.result() ? RESULT : type == Thread.class ? THREAD : TEST;
    }

    private static void call(CodeBuilder code, Method method, Consumer<Class<?>> push) {
        boolean isStatic = Modifier.isStatic(method.getModifiers());
        if (!isStatic) {
            push.accept(method.getDeclaringClass());
        }
        for (Class<?> parameter : method.getParameterTypes()) {
            push.accept(parameter);
        }
        ClassDesc owner = describe(method.getDeclaringClass());
        MethodTypeDesc type = MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .describeConstable().orElseThrow();
        if (isStatic) {
            code.invokestatic(owner, method.getName(), type);
        } else {
            code.invokevirtual(owner, method.getName(), type);
        }
        switch (TypeKind.from(method.getReturnType()).slotSize()) {
            case 1 -> code.pop();
            case 2 -> code.pop2();
            default -> { }
        }
    }

    private static void loop(CodeBuilder code, int array, int index, Runnable body) {
        Label end = code.newLabel();
        Label head = code.iconst_0().istore(index).newBoundLabel();
        code.iload(index).aload(array).arraylength().if_icmpge(end);
        body.run();
        code.iinc(index, 1).goto_(head).labelBinding(end);
    }

    private <T> T define(Class<T> role, Consumer<ClassBuilder> methods) throws ReflectiveOperationException {
        Class<?> test = declaration.test();
        ClassHierarchyResolver hierarchy = ClassHierarchyResolver.ofClassLoading(test.getClassLoader());
        byte[] bytes = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(hierarchy))
                .build(ClassDesc.of(test.getName() + "$Litmus" + defined++), glue -> {
                    glue.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_FINAL | ClassFile.ACC_SYNTHETIC);
                    glue.withInterfaceSymbols(describe(role));
                    addMethod(glue, INIT_NAME, MTD_void,
                            code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
                    methods.accept(glue);
                });
        return role.cast(testPackage.defineClass(bytes).getConstructor().newInstance());
    }

    private static void addMethod(ClassBuilder glue, String name, MethodTypeDesc type, Consumer<CodeBuilder> body) {
        glue.withMethodBody(name, type, ClassFile.ACC_PUBLIC, body);
    }

    private static ClassDesc describe(Class<?> type) {
        return type.describeConstable().orElseThrow();
    }
}
