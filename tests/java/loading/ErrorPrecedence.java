// Which error a class with two faults gets. The expected output is HotSpot's.
// modes: default
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.util.Arrays;

public class ErrorPrecedence {
    static void define(String name, String parent, String implemented, int bytesLost) {
        byte[] whole = ClassFile.of().build(ClassDesc.of(name),
                c -> c.withSuperclass(ClassDesc.of(parent)).withInterfaceSymbols(ClassDesc.of(implemented)));
        byte[] file = Arrays.copyOf(whole, whole.length - bytesLost);
        try {
            System.out.println(new ClassLoader() {
                Class<?> define() { return defineClass(null, file, 0, file.length); }
            }.define());
        } catch (LinkageError | SecurityException e) {
            System.out.println(e instanceof SecurityException ? "prohibited" : e);
        }
    }

    public static void main(String[] args) {
        define("Probe", "java.lang.Object", "java.lang.Runnable", 0);
        define("Probe", "Missing", "java.lang.Runnable", 1);
        define("Probe", "java.lang.Object", "Missing", 1);
        define("Probe", "java.lang.Object", "Probe", 1);
        define("Probe", "java.lang.Object", "java.lang.String", 1);
        define("Probe", "Missing", "java.lang.String", 0);
        define("java.lang.Probe", "java.lang.Object", "java.lang.Runnable", 0);
        define("java.lang.Probe", "Missing", "java.lang.Runnable", 0);
        define("java.lang.Object", "java.lang.Object", "java.lang.Runnable", 0);
    }
}
