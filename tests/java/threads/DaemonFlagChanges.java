// The VM ends although a thread's daemon flag has changed since it was counted. Thread.setDaemon can do that in the
// moment after a thread's death; writing the field makes it certain.
// flags: --add-opens java.base/java.lang=ALL-UNNAMED
// modes: default
// timeout: 30
import java.lang.reflect.Field;

public class DaemonFlagChanges {
    static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    public static void main(String[] args) throws Exception {
        Thread thread = new Thread(() -> {
            try {
                Object holder = field(Thread.class, "holder").get(Thread.currentThread());
                field(holder.getClass(), "daemon").setBoolean(holder, true);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        });
        thread.start();
        thread.join();
        assert thread.isDaemon();
    }
}
