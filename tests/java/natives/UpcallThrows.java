// An exception cannot pass through C, so one that leaves an upcall ends the VM.
// flags: --enable-native-access=ALL-UNNAMED
// modes: default
// status: 1

import java.lang.foreign.*;
import java.lang.invoke.MethodHandles;

@SuppressWarnings("restricted")
public class UpcallThrows {
    public static void main(String[] args) throws Throwable {
        System.setErr(new java.io.PrintStream(System.out) {
            @Override
            public void println(Object line) {
                if (!line.toString().startsWith("\tat ")) super.println(line);
            }
        });
        Linker linker = Linker.nativeLinker();
        FunctionDescriptor type = FunctionDescriptor.ofVoid();
        var throwing = MethodHandles.throwException(void.class, Exception.class).bindTo(new Exception("from Java"));
        try {
            linker.downcallHandle(linker.upcallStub(throwing, type, Arena.global()), type).invokeExact();
        } finally {
            System.out.println("returned");
        }
    }
}
