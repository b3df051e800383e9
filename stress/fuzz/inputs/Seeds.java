import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.FieldModel;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes the fuzzers' seeds. Arguments: the checkout, the folder of its compiled tests, and the folder to fill. */
public final class Seeds {
    private static final int LARGEST = 3000;
    private static final Random RANDOM = new Random(1);
    private static Path out;
    private static int count;

    private Seeds() {}

    public static void main(String[] args) throws IOException {
        out = Path.of(args[2]);
        try (Stream<Path> files = Files.walk(Path.of(args[1]))) {
            for (Path file : files.filter(each -> each.toString().endsWith(".class")).sorted().toList()) {
                byte[] bytes = Files.readAllBytes(file);
                save("parser", bytes);
                saveMethods(ClassFile.of().parse(bytes));
            }
        }
        for (int i = 0; i < 300; i++) save("verifier", withSubroutines());
        save("parser", withSubroutines());
        saveJars();
        saveOptions(Path.of(args[0]));
    }

    private static void save(String target, byte[] bytes) throws IOException {
        if (bytes.length <= LARGEST) Files.write(Files.createDirectories(out.resolve(target)).resolve("" + ++count), bytes);
    }

    /** A class for each method, with just the constants that it needs. One in four claims to be too old for stack maps. */
    private static void saveMethods(ClassModel model) throws IOException {
        ClassFile writer = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL, ClassFile.StackMapsOption.DROP_STACK_MAPS);
        for (MethodModel method : model.methods()) {
            if (method.code().isEmpty()) continue;
            int version = RANDOM.nextInt(4) == 0 ? 49 + RANDOM.nextInt(2) : model.majorVersion();
            save("verifier", writer.build(model.thisClass().asSymbol(), c -> {
                c.withVersion(version, 0).withFlags(model.flags().flagsMask());
                c.withSuperclass(model.superclass().orElseThrow().asSymbol());
                if (method.methodName().equalsString("<init>")) for (FieldModel field : model.fields()) c.with(field);
                c.withMethodBody(method.methodName().stringValue(), method.methodTypeSymbol(), method.flags().flagsMask(), code -> {
                    method.code().orElseThrow().forEach(code);
                    method.code().orElseThrow().findAttribute(Attributes.stackMapTable()).ifPresent(code);
                });
            }));
        }
    }

    private static byte[] withSubroutines() {
        MethodTypeDesc type = MethodTypeDesc.of(CD_void, CD_int, CD_Object);
        return ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of("Old"), c -> c.withVersion(49, 0)
                .withMethodBody("run", type, ClassFile.ACC_STATIC, code -> {
                    Label exit = code.newLabel();
                    statement(code, 2 + RANDOM.nextInt(3), exit);
                    code.labelBinding(exit).return_();
                }));
    }

    /** A subroutine at `depth` keeps its return address in the local after that. */
    private static void statement(CodeBuilder code, int depth, Label exit) {
        Label start = code.newBoundLabel(), other = code.newLabel(), end = code.newLabel();
        code.lineNumber(depth + 1);
        switch (depth == 0 ? RANDOM.nextInt(5) : 5 + RANDOM.nextInt(3)) {
            case 0 -> code.iload(0).ifeq(exit);
            case 1 -> code.new_(CD_Object).dup().invokespecial(CD_Object, "<init>", MethodTypeDesc.of(CD_void)).astore(1);
            case 2 -> code.iload(0).tableswitch(end, List.of(SwitchCase.of(1, exit), SwitchCase.of(2, start)));
            case 3 -> code.iload(0).lookupswitch(end, List.of(SwitchCase.of(7, exit)));
            case 4 -> code.aload(1).monitorenter().iload(0).i2l().lstore(6);
            case 5 -> {
                statement(code, depth - 1, exit);
                code.goto_(end).labelBinding(other).astore(1).exceptionCatchAll(start, other, other);
                statement(code, depth - 1, exit);
            }
            default -> {
                code.with(JsrInstruction.of(other));
                statement(code, depth - 1, exit);
                code.with(JsrInstruction.of(other)).goto_(end).labelBinding(other);
                if (RANDOM.nextInt(4) == 0) code.dup().iconst_0().swap().astore(depth + 1).pop2();
                else code.astore(depth + 1);
                statement(code, depth - 1, RANDOM.nextBoolean() ? exit : end);
                code.with(RetInstruction.of(depth + 1));
            }
        }
        code.labelBinding(end).nop();
    }

    /** The tests' command lines, also as options files and variables; each option that a test names; and each flag. */
    private static void saveOptions(Path root) throws IOException {
        try (Stream<Path> files = Files.list(root.resolve("tests/launch/command_lines"))) {
            for (Path file : files.sorted().toList()) {
                String text = Files.readString(file), words = text.replaceAll("#.*\n", "");
                for (String seed : List.of(words.replace(' ', '\n'), "-XX:VMOptionsFile=a\0" + text,
                        "-XX:Flags=a\0" + text.replace("-XX:", ""), "\0\0" + words + "\0'-Da=b c'")) {
                    save("flags", seed.getBytes());
                }
            }
        }
        String tests = Files.readString(root.resolve("tests/runtime/launch/option_parser_test.cpp"));
        for (MatchResult option : Pattern.compile("\"(-[^\"]+)\"").matcher(tests).results().toList()) {
            save("flags", option.group(1).replace(' ', '\n').getBytes());
        }
        for (MatchResult flag : Pattern.compile("`([A-Z]\\w+)`").matcher(Files.readString(root.resolve("docs/flags.md"))).results().toList()) {
            for (String form : List.of("+%s", "%s=64")) {
                save("flags", ("-XX:+UnlockExperimentalVMOptions\n-XX:" + form.formatted(flag.group(1))).getBytes());
            }
        }
    }

    private static void saveJars() throws IOException {
        Map<String, byte[]> entries = Map.of("a", new byte[0], "b/C.class", withSubroutines(), "META-INF/MANIFEST.MF", new byte[40]);
        for (String option : List.of("create", "noCompression", "forceZIP64End")) {
            Path jar = Files.createDirectories(out.resolve("jar")).resolve(option);
            Files.deleteIfExists(jar);
            Map<String, String> options = option.equals("create") ? Map.of(option, "true") : Map.of("create", "true", option, "true");
            try (FileSystem zip = FileSystems.newFileSystem(jar, options)) {
                for (String name : entries.keySet().stream().sorted().toList()) {
                    Files.createDirectories(zip.getPath("/" + name).getParent());
                    Files.write(zip.getPath(name), entries.get(name));
                }
            }
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write("#!/bin/sh\n".getBytes());
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            ZipEntry entry = new ZipEntry("a");
            entry.setExtra(Arrays.copyOf(new byte[] {2, 0, 24}, 28));
            zip.putNextEntry(entry);
            zip.write(new byte[600_000]);
            zip.setComment("comment");
        }
        save("jar", bytes.toByteArray());
    }
}
