package weft.litmus;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Description;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Mode;
import org.openjdk.jcstress.annotations.Ref;
import org.openjdk.jcstress.annotations.Result;
import org.openjdk.jcstress.annotations.Signal;
import org.openjdk.jcstress.annotations.State;

/**
 * What the annotations of a well-formed test say.
 *
 * @param state null only in a termination test
 * @param result null only in a termination test
 * @param actors in a termination test, the actor and then the signal
 * @param arbiter may be null
 */
record Declaration(Class<?> test, boolean isTermination, Class<?> state, Class<?> result, List<Method> actors,
        Method arbiter, Expectations expectations, String description, List<String> references) {

    static String nameOf(Class<?> test) {
        return Objects.requireNonNullElse(test.getCanonicalName(), test.getName());
    }

    static Declaration read(Class<?> test) throws Malformed {
        boolean isTermination = test.getAnnotation(JCStressTest.class).value() == Mode.Termination;
        List<Method> actors = methodsWith(Actor.class, test);
        List<Method> arbiters = methodsWith(Arbiter.class, test);
        List<Method> signals = methodsWith(Signal.class, test);
        if (actors.isEmpty()) {
            throw new Malformed(test, test.getSimpleName() + " has no @Actor method");
        }
        if (isTermination) {
            if (signals.isEmpty()) {
                throw new Malformed(test, "a termination test needs a @Signal method");
            }
            allowAtMost(1, actors, "a termination test has only one @Actor");
            allowAtMost(1, signals, "a termination test has only one @Signal");
            allowAtMost(0, arbiters, "a termination test has no @Arbiter");
            actors.addAll(signals);
        } else {
            allowAtMost(1, arbiters, "a test has only one @Arbiter");
            allowAtMost(0, signals, "@Signal needs @JCStressTest(Mode.Termination)");
        }

        Class<?> state = test.isAnnotationPresent(State.class) ? test : null;
        Class<?> result = null;
        List<Method> methods = new ArrayList<>(actors);
        methods.addAll(arbiters);
        for (Method method : methods) {
            if (Modifier.isPrivate(method.getModifiers())) {
                throw new Malformed(method, method.getName() + " must not be private");
            }
            for (Class<?> type : method.getParameterTypes()) {
                if (type.isAnnotationPresent(State.class)) {
                    state = theOnly("@State", state, type, method);
                } else if (!isTermination && type.isAnnotationPresent(Result.class)) {
                    result = theOnly("@Result", result, type, method);
                } else if (!isTermination || type != Thread.class) {
                    throw new Malformed(method, method.getName() + " takes " + type.getSimpleName()
                            + ", which is neither a @State class nor "
                            + (isTermination ? "Thread" : "a result class such as II_Result"));
                }
            }
        }
        if (!isTermination && state == null) {
            throw new Malformed(test, test.getSimpleName() + " is not a @State class, and no actor takes one");
        }
        if (!isTermination && result == null) {
            throw new Malformed(test, "no actor or arbiter takes a result, such as II_Result");
        }
        for (Class<?> type : new Class<?>[] {test, state, result}) {
            if (type != null) {
                checkConstructible(type, test);
            }
        }

        JCStressMeta meta = test.getAnnotation(JCStressMeta.class);
        List<Class<?>> annotated = meta == null ? List.of(test) : List.of(meta.value(), test);
        String description = "";
        List<String> references = new ArrayList<>();
        for (Class<?> type : annotated) {
            if (type.getAnnotation(Description.class) instanceof Description own) {
                description = own.value();
            }
            for (Ref reference : type.getAnnotationsByType(Ref.class)) {
                references.add(reference.value());
            }
        }
        return new Declaration(test, isTermination, state, result, actors, arbiters.isEmpty() ? null : arbiters.get(0),
                Expectations.read(annotated), description, references);
    }

    private static List<Method> methodsWith(Class<? extends Annotation> role, Class<?> test) {
        List<Method> methods = new ArrayList<>();
        for (Method method : test.getDeclaredMethods()) {
            if (method.isAnnotationPresent(role) && !method.isBridge()) {
                methods.add(method);
            }
        }
        return methods;
    }

    private static void allowAtMost(int count, List<Method> methods, String rule) throws Malformed {
        if (methods.size() > count) {
            throw new Malformed(methods.get(count), rule);
        }
    }

    private static Class<?> theOnly(String role, Class<?> known, Class<?> type, Method method) throws Malformed {
        if (known != null && known != type) {
            throw new Malformed(method, method.getName() + " takes " + type.getSimpleName() + ", but the test's " + role
                    + " class is " + known.getSimpleName());
        }
        return type;
    }

    private static void checkConstructible(Class<?> type, Class<?> test) throws Malformed {
        String name = type.getSimpleName();
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new Malformed(type, name + " must not be abstract");
        }
        if (type.isMemberClass() && !Modifier.isStatic(type.getModifiers())) {
            throw new Malformed(type, name + " is a nested class, so it must be static");
        }
        int modifiers;
        try {
            modifiers = type.getDeclaredConstructor().getModifiers();
        } catch (NoSuchMethodException e) {
            throw new Malformed(type, name + " needs a constructor without parameters");
        }
        boolean isNeighbour = type.getPackageName().equals(test.getPackageName());
        if (Modifier.isPrivate(modifiers) || !isNeighbour && !Modifier.isPublic(modifiers & type.getModifiers())) {
            throw new Malformed(type, name + " and its constructor without parameters must be public");
        }
    }
}
