package org.openjdk.jcstress.util;

import java.lang.reflect.Field;

/** Gives tests {@code sun.misc.Unsafe}, under the name by which jcstress's samples import it. */
public final class UnsafeHolder {
    public static final sun.misc.Unsafe UNSAFE;

    static {
        try {
            Field instance = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = (sun.misc.Unsafe) instance.get(null);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private UnsafeHolder() {}
}
