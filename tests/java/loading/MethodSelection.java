// Random hierarchies of classes and interfaces, in two packages, that declare one method with every kind of access.
// Each call must reach the method that a direct reading of JVMS 5.4.3, 5.4.5 and 5.4.6 gives. HotSpot does not
// pass: it lets a static or private method of a superclass hide a default one.
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

public class MethodSelection {
    static final int ABSENT = -1;
    static final int[] CLASS_METHODS = {ABSENT, ABSENT, ABSENT, 0, 0, ACC_PUBLIC, ACC_PROTECTED, ACC_PRIVATE,
        ACC_PUBLIC | ACC_ABSTRACT, ACC_PUBLIC | ACC_STATIC};
    static final int[] INTERFACE_METHODS = {ABSENT, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT, ACC_PRIVATE,
        ACC_PUBLIC | ACC_STATIC};
    static final MethodTypeDesc RETURNS_NAME = MethodTypeDesc.of(CD_String);

    record Type(String name, boolean isInterface, Type parent, List<Type> interfaces, int method) {
        boolean has(int flag) { return method != ABSENT && (method & flag) != 0; }
        boolean declaresVirtual() { return method != ABSENT && !has(ACC_PRIVATE | ACC_STATIC); }
        ClassDesc descriptor() { return ClassDesc.of(name); }

        Set<Type> supertypes() {
            Set<Type> all = new LinkedHashSet<>(List.of(this));
            if (parent != null) all.addAll(parent.supertypes());
            for (Type direct : interfaces) all.addAll(direct.supertypes());
            return all;
        }

        boolean overrides(Type other) {
            if (!declaresVirtual() || !other.declaresVirtual()) return false;
            if (other.has(ACC_PUBLIC | ACC_PROTECTED) || name.charAt(0) == other.name.charAt(0)) return true;
            for (Type between = parent; between != null && between != other; between = between.parent) {
                if (overrides(between) && between.overrides(other)) return true;
            }
            return false;
        }

        @Override public int hashCode() { return name.hashCode(); }
        @Override public boolean equals(Object other) { return this == other; }
        @Override public String toString() {
            return name + ":" + method + (parent == null ? "" : "<" + parent.name) + interfaces.stream().map(Type::name).toList();
        }
    }

    static String expected(Type resolved, Type receiver) {
        if (resolved.has(ACC_PRIVATE)) return resolved.name;
        for (Type type = receiver; type != null; type = type.parent) {
            if (type != resolved && !type.overrides(resolved)) continue;
            if (resolved.isInterface && !type.has(ACC_PUBLIC)) return "IllegalAccessError";
            return type.has(ACC_ABSTRACT) ? "AbstractMethodError" : type.name;
        }
        List<Type> declaring = receiver.supertypes().stream().filter(t -> t.isInterface && t.declaresVirtual()).toList();
        List<Type> defaults = declaring.stream().filter(t -> !t.has(ACC_ABSTRACT))
                .filter(t -> declaring.stream().noneMatch(other -> other != t && other.supertypes().contains(t))).toList();
        if (defaults.size() == 1) return defaults.get(0).name;
        return defaults.isEmpty() ? "AbstractMethodError" : "IncompatibleClassChangeError";
    }

    // Each type calls its own m() from a static method, so that access is never the obstacle.
    static byte[] compile(Type type) {
        ClassDesc parent = type.parent == null ? CD_Object : type.parent.descriptor();
        return ClassFile.of(StackMapsOption.DROP_STACK_MAPS).build(type.descriptor(), c -> {
            c.withFlags(ACC_PUBLIC | (type.isInterface ? ACC_INTERFACE | ACC_ABSTRACT : 0)).withSuperclass(parent)
                    .withInterfaceSymbols(type.interfaces.stream().map(Type::descriptor).toList());
            if (!type.isInterface) {
                c.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, b -> b.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
            }
            if (type.method == ABSENT) return;
            if (type.has(ACC_ABSTRACT)) c.withMethod("m", RETURNS_NAME, type.method, m -> {});
            else c.withMethodBody("m", RETURNS_NAME, type.method, b -> b.ldc(type.name).areturn());
            c.withMethodBody("call", MethodTypeDesc.of(CD_String, type.descriptor()), ACC_PUBLIC | ACC_STATIC, b -> {
                if (type.isInterface) b.aload(0).invokeinterface(type.descriptor(), "m", RETURNS_NAME).areturn();
                else b.aload(0).invokevirtual(type.descriptor(), "m", RETURNS_NAME).areturn();
            });
        });
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static List<Type> randomHierarchy(Random random) {
        List<Type> types = new ArrayList<>();
        Type parent = null;
        for (int i = 0; i < 9; i++) {
            boolean isInterface = i < 4;
            List<Type> interfaces = types.stream().filter(t -> t.isInterface && random.nextInt(4) == 0).toList();
            int[] methods = isInterface ? INTERFACE_METHODS : CLASS_METHODS;
            Type type = new Type((random.nextBoolean() ? "p.T" : "q.T") + i, isInterface, parent, interfaces,
                    methods[random.nextInt(methods.length)]);
            types.add(type);
            if (!isInterface) parent = type;
        }
        return types;
    }

    static int check(List<Type> types) throws ReflectiveOperationException {
        Loader loader = new Loader();
        for (Type type : types) loader.define(compile(type));
        int calls = 0;
        for (Type receiver : types) {
            if (receiver.isInterface) continue;
            Object instance = loader.loadClass(receiver.name).getConstructor().newInstance();
            for (Type resolved : receiver.supertypes()) {
                if (resolved.method == ABSENT || resolved.has(ACC_STATIC)) continue;
                Class<?> caller = loader.loadClass(resolved.name);
                String actual;
                try {
                    actual = (String) caller.getDeclaredMethod("call", caller).invoke(null, instance);
                } catch (InvocationTargetException e) {
                    actual = e.getCause().getClass().getSimpleName();
                }
                String wanted = expected(resolved, receiver);
                if (!actual.equals(wanted)) {
                    throw new AssertionError(resolved.name + ".m on " + receiver.name + " gave " + actual + ", not " + wanted + ", in " + types);
                }
                calls++;
            }
        }
        return calls;
    }

    public static void main(String[] args) throws Exception {
        long seed = args.length > 0 ? Long.parseLong(args[0]) : System.nanoTime();
        System.out.println("seed " + seed);
        Random random = new Random(seed);
        int calls = 0;
        for (int i = 0; i < Integer.getInteger("rounds", 100); i++) calls += check(randomHierarchy(random));
        assert calls > 500 : calls;
    }
}
