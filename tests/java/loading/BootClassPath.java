// Starts VMs with -Xbootclasspath/a, --patch-module, -m, -verbose:class and assertion rules.
// modes: default
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.ModuleAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.constant.ModuleDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

public class BootClassPath {
    public static class Report {
        public static void main(String[] names) {
            for (String name : names) {
                try {
                    Class<?> found = Class.forName(name);
                    System.out.println(String.join(" ", name, found.getClassLoader() == null ? "boot" : "other",
                            found.getModule().getName(), found.getPackage().getName(), String.valueOf(found.desiredAssertionStatus())));
                } catch (ClassNotFoundException e) {
                    System.out.println(name.concat(" missing"));
                }
            }
        }
    }

    static byte[] mainClass(String name) {
        return ClassFile.of().build(ClassDesc.of(name), c -> c.withFlags(ACC_PUBLIC).withMethodBody("main",
                MethodTypeDesc.of(CD_void, CD_String.arrayType()), ACC_PUBLIC | ACC_STATIC,
                b -> b.getstatic(ClassDesc.of("java.lang.System"), "out", ClassDesc.of("java.io.PrintStream"))
                        .ldc(ClassDesc.of(name)).invokevirtual(CD_Class, "getModule", MethodTypeDesc.of(ClassDesc.of("java.lang.Module")))
                        .invokevirtual(ClassDesc.of("java.io.PrintStream"), "println", MethodTypeDesc.of(CD_void, CD_Object)).return_()));
    }

    static String fileName(String className) { return className.replace('.', '/') + ".class"; }

    static void writeFolder(String folder, String className) throws IOException {
        Path file = Path.of(folder, fileName(className));
        Files.createDirectories(file.getParent());
        Files.write(file, mainClass(className));
    }

    static void writeJar(String jar, String className) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(Path.of(jar)))) {
            out.setComment("follows the end record");
            out.putNextEntry(new ZipEntry(fileName(className)));
            out.write(mainClass(className));
        }
    }

    static void expect(String arguments, String... lines) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-Xshare:off", "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(arguments.replace("Report", Report.class.getName()).split(" ")));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        assert process.waitFor() == 0 : arguments + "\n" + output;
        for (String line : lines) assert output.contains(line + "\n") : arguments + " did not print " + line + "\n" + output;
    }

    public static void main(String[] args) throws Exception {
        writeFolder("appended", "extra.InFolder");
        writeFolder("appended", "java.util.Intruder");
        writeJar("appended.jar", "extra.inner.InJar");
        writeJar("cut.jar", "extra.Lost");
        byte[] whole = Files.readAllBytes(Path.of("cut.jar"));
        Files.write(Path.of("cut.jar"), Arrays.copyOf(whole, whole.length / 2));
        String append = "-Xbootclasspath/a:absent:cut.jar:appended:appended.jar";
        expect(append + " Report extra.InFolder extra.inner.InJar extra.Lost java.util.Intruder", "extra.InFolder boot null extra false",
                "extra.inner.InJar boot null extra.inner false", "extra.Lost missing", "java.util.Intruder missing");
        expect(append + " -ea:extra... -da:extra.InFolder Report extra.InFolder extra.inner.InJar java.util.List",
                "InFolder boot null extra false", "InJar boot null extra.inner true", "List boot java.base java.util false");

        writeFolder("base", "java.util.Added");
        writeJar("logging.jar", "java.util.logging.Added");
        expect("--patch-module java.base=base --patch-module java.logging=logging.jar -esa Report java.util.Added java.util.logging.Added",
                "java.util.Added boot java.base java.util true", "java.util.logging.Added boot java.logging java.util.logging true");

        writeFolder("modules/greeter", "greeter.Main");
        Files.write(Path.of("modules/greeter/module-info.class"), ClassFile.of().buildModule(
                ModuleAttribute.of(ModuleDesc.of("greeter"), m -> m.requires(ModuleDesc.of("java.base"), ACC_MANDATED, null))));
        expect("-verbose:class -p modules -m greeter/greeter.Main", "module greeter", "[class,load] java.lang.Object source: jrt:/java.base");
    }
}
