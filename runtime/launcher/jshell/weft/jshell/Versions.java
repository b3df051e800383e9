package weft.jshell;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Stands in for the redefinition of a snippet's class, which the VM cannot do. The new methods are loaded as another
 * class, while the fields stay where they were. Snippets call each other through call sites that follow.
 */
public final class Versions {
    private record Call(MethodHandles.Lookup caller, String owner, String name, MutableCallSite site) {
        void bind() throws ReflectiveOperationException {
            site.setTarget(caller.findStatic(caller.findClass(latest(owner)), name, site.type()));
        }
    }

    private static final Map<String, String> LATEST = new HashMap<>();
    private static final Map<String, List<Call>> CALLS = new HashMap<>();
    private static int count;

    private Versions() {}

    /** The bootstrap method of those call sites. */
    public static synchronized CallSite link(MethodHandles.Lookup caller, String name, MethodType type, String owner)
        throws ReflectiveOperationException {
        Call call = new Call(caller, owner, name, new MutableCallSite(type));
        call.bind();
        // A variable's initializer runs once, and has a private part that no other version may call.
        if (!name.startsWith("do_it")) CALLS.computeIfAbsent(owner, _ -> new ArrayList<>()).add(call);
        return call.site();
    }

    static synchronized String latest(String original) { return LATEST.getOrDefault(original, original); }

    /** jshell leaves the added part out of stack traces. */
    static synchronized String newName(String original) { return original + "$$JShell$" + ++count; }

    static synchronized void supersede(String original, String version) throws ReflectiveOperationException {
        LATEST.put(original, version);
        for (Call call : CALLS.getOrDefault(original, List.of())) call.bind();
    }
}
