package weft.jshell;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.reflect.AccessFlag;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads and rewrites the classes that jshell makes of snippets. */
final class SnippetClasses {
    /** Inferring frames would need the snippets' hierarchy. The changes here leave the given frames true. */
    private static final ClassFile CLASS_FILE = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    private static final ClassDesc RUNNER = ClassDesc.of(SnippetRunner.class.getName());
    private static final DirectMethodHandleDesc LINK = ConstantDescs.ofCallsiteBootstrap(
        ClassDesc.of(Versions.class.getName()), "link", ConstantDescs.CD_CallSite, ConstantDescs.CD_String);
    /** The class that jshell wraps around a snippet. Classes that a snippet declares are nested in it. */
    private static final Pattern WRAPPER = Pattern.compile("REPL/\\$JShell\\$\\d+[A-Z]*");

    private SnippetClasses() {}

    /**
     * Each method's entry and each branch first call {@link SnippetRunner#stopIfAsked}, and calls of a wrapper's
     * methods go through {@link Versions}.
     */
    static byte[] instrument(byte[] bytes) {
        MethodTransform transform = keepingFrames((builder, code) -> {
            builder.invokestatic(RUNNER, "stopIfAsked", ConstantDescs.MTD_void);
            for (CodeElement part : code) {
                if (part instanceof BranchInstruction)
                    builder.invokestatic(RUNNER, "stopIfAsked", ConstantDescs.MTD_void);
                if (part instanceof InvokeInstruction call && call.opcode() == Opcode.INVOKESTATIC
                    && isWrapper(call.owner())) {
                    String owner = call.owner().asInternalName().replace('/', '.');
                    builder.invokedynamic(
                        DynamicCallSiteDesc.of(LINK, call.name().toString(), call.typeSymbol(), owner));
                } else {
                    builder.with(part);
                }
            }
        });
        return CLASS_FILE.transformClass(CLASS_FILE.parse(bytes), ClassTransform.transformingMethods(transform));
    }

    /** What a new version of a wrapper must keep. A class that has or is a nested class can have no new version. */
    static Optional<List<String>> shapeOf(byte[] bytes) {
        ClassModel type = CLASS_FILE.parse(bytes);
        if (!isWrapper(type.thisClass()) || type.findAttribute(Attributes.nestMembers()).isPresent())
            return Optional.empty();
        Stream<String> methods = type.methods().stream().filter(method -> !method.flags().has(AccessFlag.SYNTHETIC))
            .map(method -> method.methodName() + " " + method.methodType());
        Stream<String> fields = type.fields().stream().map(field -> field.fieldName() + " " + field.fieldType());
        return Optional.of(Stream.concat(methods, fields).toList());
    }

    /** A class of another name with the static methods of this one, the bodies of its lambdas among them. */
    static byte[] staticMethodsAs(String name, byte[] bytes) {
        ClassModel original = CLASS_FILE.parse(bytes);
        ClassDesc renamed = ClassDesc.of(name);
        UnaryOperator<ConstantDesc> move = constant ->
            constant instanceof DirectMethodHandleDesc body && body.owner().equals(original.thisClass().asSymbol())
            ? MethodHandleDesc.of(body.kind(), renamed, body.methodName(), body.lookupDescriptor()) : constant;
        MethodTransform moveLambdas = keepingFrames((builder, code) -> {
            for (CodeElement part : code) {
                if (part instanceof InvokeDynamicInstruction call) {
                    builder.invokedynamic(call.invokedynamic().asSymbol().withArgs(
                        call.bootstrapArgs().stream().map(move).toArray(ConstantDesc[]::new)));
                } else {
                    builder.with(part);
                }
            }
        });
        return CLASS_FILE.build(renamed, type -> {
            original.findAttribute(Attributes.sourceFile()).ifPresent(type::with);
            for (MethodModel method : original.methods()) {
                if (method.flags().has(AccessFlag.STATIC)) type.transformMethod(method, moveLambdas);
            }
        });
    }

    private static boolean isWrapper(ClassEntry type) { return WRAPPER.matcher(type.asInternalName()).matches(); }

    private static MethodTransform keepingFrames(BiConsumer<CodeBuilder, CodeModel> rewrite) {
        return (method, element) -> {
            if (!(element instanceof CodeModel code)) {
                method.with(element);
                return;
            }
            method.withCode(builder -> {
                rewrite.accept(builder, code);
                code.findAttribute(Attributes.stackMapTable())
                    .ifPresent(table -> builder.with(StackMapTableAttribute.of(table.entries())));
            });
        };
    }
}
