package weft.litmus;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads a test's bytecode to tell whether its objects can serve for one run after another. */
final class Reuse {
    private Reuse() {}

    /** The state's fields, if clearing them makes it as good as new, and is quicker. */
    static Optional<List<Field>> stateFields(Declaration declaration) throws IOException {
        Class<?> state = declaration.state();
        List<Field> fields = instanceFields(state);
        int awkward = Modifier.PRIVATE | Modifier.FINAL | Modifier.VOLATILE;
        boolean isSimple = state.getSuperclass() == Object.class
                && state.getPackageName().equals(declaration.test().getPackageName())
                && fields.stream().noneMatch(field -> (field.getModifiers() & awkward) != 0)
                && instructions(state, ConstantDescs.INIT_NAME, "()V").stream().map(Instruction::opcode).toList()
                        .equals(List.of(Opcode.ALOAD_0, Opcode.INVOKESPECIAL, Opcode.RETURN));
        return isSimple ? Optional.of(fields) : Optional.empty();
    }

    /**
     * For each actor, the fields of the result that it stores to, if no two share one and neither they nor the arbiter
     * do anything else with the result. Then nobody can tell if each actor has a result of its own.
     */
    static Optional<List<List<Field>>> resultFields(Declaration declaration) throws IOException {
        Class<?> result = declaration.result();
        boolean isBundled = result.getClassLoader() == Reuse.class.getClassLoader();
        if (!isBundled || declaration.arbiter() != null && onlyStoredTo(result, declaration.arbiter()).isEmpty()) {
            return Optional.empty();
        }
        List<List<Field>> byActor = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (Method actor : declaration.actors()) {
            Optional<Set<String>> stored = onlyStoredTo(result, actor);
            if (stored.isEmpty() || !stored.get().stream().allMatch(taken::add)) {
                return Optional.empty();
            }
            byActor.add(instanceFields(result).stream().filter(f -> stored.get().contains(f.getName())).toList());
        }
        return Optional.of(byActor);
    }

    static List<Field> instanceFields(Class<?> type) {
        return Arrays.stream(type.getDeclaredFields()).filter(f -> !Modifier.isStatic(f.getModifiers())).toList();
    }

    /**
     * The names of the fields, if the method does nothing but store to its result. That is so if results come only from
     * loading the parameter, none is duplicated, and there are as many stores to use them up as there are loads.
     */
    private static Optional<Set<String>> onlyStoredTo(Class<?> result, Method method) throws IOException {
        List<Class<?>> parameters = List.of(method.getParameterTypes());
        if (!parameters.contains(result)) {
            return Optional.of(Set.of());
        }
        if (parameters.indexOf(result) != parameters.lastIndexOf(result)) {
            return Optional.empty();
        }
        int slot = parameters.indexOf(result) + (Modifier.isStatic(method.getModifiers()) ? 0 : 1);
        String name = result.getName().replace('.', '/');
        String descriptor = MethodType.methodType(method.getReturnType(), parameters).descriptorString();
        Set<String> stored = new HashSet<>();
        int unused = 0;
        boolean wasLoad = false;
        for (Instruction instruction : instructions(method.getDeclaringClass(), method.getName(), descriptor)) {
            if (typeMentionedBy(instruction).contains(name) || wasLoad && instruction instanceof StackInstruction
                    || instruction instanceof StoreInstruction store && store.slot() == slot) {
                return Optional.empty();
            }
            wasLoad = instruction instanceof LoadInstruction load && load.slot() == slot;
            if (wasLoad) {
                unused++;
            } else if (instruction.opcode() == Opcode.PUTFIELD && instruction instanceof FieldInstruction field
                    && field.owner().asInternalName().equals(name)) {
                stored.add(field.name().stringValue());
                unused--;
            }
        }
        return unused == 0 ? Optional.of(stored) : Optional.empty();
    }

    private static String typeMentionedBy(Instruction instruction) {
        return switch (instruction) {
            case FieldInstruction field -> field.type().stringValue();
            case InvokeInstruction call -> call.type().stringValue();
            case InvokeDynamicInstruction call -> call.type().stringValue();
            case NewObjectInstruction made -> made.className().asInternalName();
            case NewReferenceArrayInstruction made -> made.componentType().asInternalName();
            case NewMultiArrayInstruction made -> made.arrayType().asInternalName();
            case TypeCheckInstruction check -> check.type().asInternalName();
            default -> "";
        };
    }

    private static List<Instruction> instructions(Class<?> owner, String name, String descriptor) throws IOException {
        try (InputStream in = owner.getResourceAsStream("/" + owner.getName().replace('.', '/') + ".class")) {
            return ClassFile.of().parse(in.readAllBytes()).methods().stream()
                    .filter(method -> method.methodName().equalsString(name)
                            && method.methodType().equalsString(descriptor))
                    .map(MethodModel::code).flatMap(Optional::stream).flatMap(CodeModel::elementStream)
                    .filter(Instruction.class::isInstance).map(Instruction.class::cast).toList();
        }
    }
}
