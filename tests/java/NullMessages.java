// javac: -g
// The text of NullPointerException, with the names of locals and without. The expected output is HotSpot's.
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

public class NullMessages {
    public static class Cases {
        static Cases shared;
        static int position;
        Cases next, self = this;
        Cases[] many = new Cases[400];
        int[] numbers = {0};
        long wide;

        static Cases none() { return null; }
        static Cases[] noArray(String text, StringBuilder builder, Object[][] objects, List<?> list, long wide) { return null; }
        static int one() { return 1; }
        private void hidden() {}
        void take(double first, Object second, String[] third) {}

        public int arrayLength(long skipped, int[] array) { return array.length; }
        public int loadBoolean(boolean[] array) { return array[0] ? 1 : 0; }
        public int loadByte(byte[] array) { return array[0]; }
        public int loadChar(char[] array) { return array[0]; }
        public int loadShort(short[] array) { return array[0]; }
        public long loadLong(long[] array) { return array[0]; }
        public float loadFloat(float[] array) { return array[0]; }
        public double loadDouble(double[] array) { return array[0]; }
        public Object loadObject(Object[] array) { return array[0]; }
        public void storeInt(int[] array) { array[0] = 1; }
        public void storeLong(long[] array) { array[0] = 1; }
        public void storeDouble(double[] array) { array[0] += 1; }
        public void storeObject(Object[] array) { array[0] = array; }
        public void throwNull(RuntimeException exception) { throw exception; }
        public void lock(Object lock) { synchronized (lock) { wide++; } }
        public void readField() { wide = next.wide; }
        public void assignField() { next.wide = 1; }
        public void staticField() { shared.hidden(); }
        public void arguments() { next.take(1, this, null); }
        public int interfaceCall(List<?> list) { return list.size(); }
        public int shortenedHolder(String text) { return text.length(); }
        public int longHolder(StringBuilder text) { return text.length(); }
        public Object arrayHolder(int[] array) { return array.clone(); }
        public int unboxing(Integer boxed) { return boxed; }
        public long result() { return none().wide; }
        public int resultWithParameters() { return noArray("", null, null, null, 0).length; }
        public long fieldOfResult() { return identity().next.wide; }
        public long longChain() { return self.self.self.self.self.self.next.wide; }
        public long deepArrays() { return (new Cases[1][1][1][1][1][1][1])[0][0][0][0][0][0][0].wide; }
        public long newArray() { return (new Cases[1])[0].wide; }
        public long byteIndex() { return many[100].wide; }
        public long shortIndex() { return many[300].wide; }
        public long staticIndex() { return many[position].wide; }
        public long resultIndex() { return many[one()].wide; }
        public long nestedIndex(int index) { return many[numbers[index]].wide; }
        public long computedIndex(int index) { return many[index + 1].wide; }
        public long incrementedIndex(int index) { index++; return many[index].wide; }
        public long cast(Object object) { return ((Cases) object).wide; }
        public long literal() { return ((Cases) null).wide; }
        public long eitherOne(boolean which) { return (which ? next : shared).wide; }
        public long local() { Cases found = next; return found.wide; }
        public long reassigned(Cases given) { given = next; return given.wide; }
        public long sometimesReassigned(boolean change, Cases given) { if (change) given = next; return given.wide; }
        public long reassignedLater(Cases given) { while (true) { wide = given.wide; given = next; } }
        public long assignedInPlace(Cases given) { return (given = next).wide; }
        public static long staticParameter(double skipped, Cases given) { return given.wide; }
        public long inHandler(Cases given) {
            given = next;
            try { throw new Error(); } catch (Error e) { return given.wide; }
        }
        public long inSwitch(int key, Cases given) {
            switch (key) { case 1: given = next; break; case 0: wide++; break; default: return 0; }
            return given.wide;
        }
        public void explicit() { throw new NullPointerException(); }
        public void explicitText() { throw new NullPointerException("given"); }
        public void fromNative(Object array) { System.arraycopy(array, 0, array, 0, 0); }
        Cases identity() { return this; }
    }

    static void show(Class<?> cases) throws Exception {
        Method[] methods = cases.getMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            if (method.getDeclaringClass() != cases) continue;
            Object[] zeros = new Object[method.getParameterCount()];
            for (int i = 0; i < zeros.length; i++) {
                zeros[i] = java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(method.getParameterTypes()[i], 1), 0);
            }
            try {
                method.invoke(cases.getConstructor().newInstance(), zeros);
                throw new AssertionError(method + " returned");
            } catch (InvocationTargetException e) {
                System.out.println(method.getName() + ": " + ((NullPointerException) e.getCause()).getMessage());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        show(Cases.class);
        // An attribute with an unknown name is ignored.
        byte[] file = NullMessages.class.getResourceAsStream("NullMessages$Cases.class").readAllBytes();
        byte[] stripped = new String(file, StandardCharsets.ISO_8859_1).replace("LocalVariable", "LocalVanished")
                .getBytes(StandardCharsets.ISO_8859_1);
        show(new ClassLoader() {
            Class<?> define() { return defineClass(null, stripped, 0, stripped.length); }
        }.define());
    }
}
