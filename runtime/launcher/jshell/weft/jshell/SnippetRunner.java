package weft.jshell;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.Map;
import jdk.jshell.execution.DirectExecutionControl;
import jdk.jshell.execution.Util;

/**
 * The other end of {@link EngineProvider}. Snippets run on the main thread.
 *
 * <p>Only a debugger can throw into another thread. So Ctrl-C interrupts the snippet and raises a flag, which its code
 * tests at each branch and on entry to each method. Should it go on, in a library, a second Ctrl-C ends this VM.
 */
public final class SnippetRunner extends DirectExecutionControl {
    private static final ClassDesc THIS_CLASS = ClassDesc.of(SnippetRunner.class.getName());
    private static volatile Thread stopping;

    private final Thread main = Thread.currentThread();
    private boolean isInSnippet;

    private SnippetRunner() {}

    public static void main(String[] args) throws IOException {
        InputStream requests = System.in;
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]));
        socket.setTcpNoDelay(true);
        socket.getOutputStream().write(requests.readNBytes(EngineProvider.SECRET_BYTES));
        SnippetRunner runner = new SnippetRunner();
        Thread.ofPlatform().name("jshell requests").daemon().start(() -> runner.serve(requests));
        Util.forwardExecutionControlAndIO(runner, socket.getInputStream(), socket.getOutputStream(),
            Map.of("out", stream -> System.setOut(new PrintStream(stream, true, System.out.charset())),
                   "err", stream -> System.setErr(new PrintStream(stream, true, System.err.charset()))),
            Map.of("in", System::setIn));
        System.exit(0);
    }

    /** Called by the snippets' code. */
    public static void stopIfAsked() {
        if (stopping == Thread.currentThread()) throw new Error("stopped");
    }

    private void serve(InputStream requests) {
        try {
            while (requests.read() >= 0) stop();
        } catch (IOException e) {
            // As at its end, jshell has gone.
        }
        Runtime.getRuntime().halt(1);
    }

    @Override
    public synchronized void stop() {
        if (!isInSnippet) return;
        if (stopping != null) Runtime.getRuntime().halt(1);
        stopping = main;
        main.interrupt();
    }

    @Override
    public void load(ClassBytecodes[] classes)
        throws ClassInstallException, NotImplementedException, EngineTerminationException {
        super.load(Arrays.stream(classes).map(SnippetRunner::withStopTests).toArray(ClassBytecodes[]::new));
    }

    private static ClassBytecodes withStopTests(ClassBytecodes original) {
        // Inferring frames would need the snippets' hierarchy. The added calls leave the given ones true.
        ClassFile classFile = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
        ClassTransform transform = ClassTransform.transformingMethods((method, element) -> {
            if (!(element instanceof CodeModel code)) {
                method.with(element);
                return;
            }
            method.withCode(builder -> {
                builder.invokestatic(THIS_CLASS, "stopIfAsked", ConstantDescs.MTD_void);
                for (CodeElement part : code) {
                    if (part instanceof BranchInstruction)
                        builder.invokestatic(THIS_CLASS, "stopIfAsked", ConstantDescs.MTD_void);
                    builder.with(part);
                }
                code.findAttribute(Attributes.stackMapTable())
                    .ifPresent(table -> builder.with(StackMapTableAttribute.of(table.entries())));
            });
        });
        return new ClassBytecodes(
            original.name(), classFile.transformClass(classFile.parse(original.bytecodes()), transform));
    }

    @Override
    public String invoke(String className, String methodName)
        throws RunException, InternalException, EngineTerminationException {
        synchronized (this) { isInSnippet = true; }
        try {
            return super.invoke(className, methodName);
        } catch (RunException e) {
            throw stopping == null ? e : new StoppedException();
        } finally {
            synchronized (this) {
                isInSnippet = false;
                if (stopping != null) Thread.interrupted();
                stopping = null;
            }
        }
    }
}
