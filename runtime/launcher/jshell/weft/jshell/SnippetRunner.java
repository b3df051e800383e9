package weft.jshell;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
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
    private static volatile Thread stopping;

    private final Thread main = Thread.currentThread();
    private final Map<String, List<String>> shapes = new HashMap<>();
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
        ClassBytecodes[] instrumented = new ClassBytecodes[classes.length];
        for (int i = 0; i < classes.length; i++) {
            String name = classes[i].name();
            SnippetClasses.shapeOf(classes[i].bytecodes()).ifPresent(shape -> shapes.put(name, shape));
            instrumented[i] = new ClassBytecodes(name, SnippetClasses.instrument(classes[i].bytecodes()));
        }
        super.load(instrumented);
    }

    /** When this refuses, jshell loads new classes, compiles their users again, and resets variables of their types. */
    @Override
    public void redefine(ClassBytecodes[] classes)
        throws ClassInstallException, NotImplementedException, EngineTerminationException {
        for (ClassBytecodes type : classes) {
            List<String> oldShape = shapes.get(type.name());
            if (SnippetClasses.shapeOf(type.bytecodes()).filter(shape -> shape.equals(oldShape)).isEmpty())
                throw new NotImplementedException("Weft has no class redefinition");
        }
        for (ClassBytecodes type : classes) {
            String version = Versions.newName(type.name());
            byte[] bytes = SnippetClasses.staticMethodsAs(version, type.bytecodes());
            load(new ClassBytecodes[] {new ClassBytecodes(version, bytes)});
            try {
                Versions.supersede(type.name(), version);
            } catch (ReflectiveOperationException e) {
                throw new ClassInstallException(e.toString(), new boolean[classes.length]);
            }
        }
    }

    @Override
    public String invoke(String className, String methodName)
        throws RunException, InternalException, EngineTerminationException {
        synchronized (this) { isInSnippet = true; }
        try {
            return super.invoke(Versions.latest(className), methodName);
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
