package weft.litmus;

import java.lang.reflect.Method;

/** A class or a method that breaks a rule of jcstress's annotations. */
final class Malformed extends Exception {
    private static final long serialVersionUID = 1;

    final String className;
    /** Empty if the fault is the class's own. */
    final String methodName;

    Malformed(Class<?> type, String message) {
        this(type, "", message);
    }

    Malformed(Method method, String message) {
        this(method.getDeclaringClass(), method.getName(), message);
    }

    private Malformed(Class<?> type, String methodName, String message) {
        super(message);
        this.className = type.getName();
        this.methodName = methodName;
    }
}
