package weft.snapshot;

import java.io.File;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * What -Xshare:dump runs: the snapshot gets the library's classes that this loads, and the calls that it links. They lie
 * in the order of their first use, so what most programs do comes first.
 *
 * <p>No thread starts while a snapshot is made. Annotations and proxies must not be used, as they add modules.
 */
public final class Training {
    /** Used where the training cannot go: by the launcher, on other threads and at exit. Each brings its nest. */
    private static final String[] NESTS = {
        "java.lang.Shutdown", "java.lang.ApplicationShutdownHooks", "java.lang.ref.Reference", "java.lang.ref.Finalizer",
        "java.lang.Thread", "java.lang.InterruptedException", "java.lang.InternalError",
        "java.util.concurrent.locks.LockSupport", "jdk.internal.misc.Signal", "jdk.internal.misc.MethodFinder",
        "jdk.internal.ref.Cleaner", "java.util.zip.ZipFile", "java.util.zip.Inflater",
    };

    private Training() {}

    static void main() throws Exception {
        File jar = new File(System.getProperty("java.class.path"));
        URL[] path = {jar.getParentFile().toURI().toURL(), jar.toURI().toURL()};
        loadNests(NESTS);
        // The library's caches hold the classes of such a loader only weakly.
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            try (InputStream inFolder = loader.getResourceAsStream(jar.getName())) {
                inFolder.readAllBytes();
            }
            for (String part : new String[] {"Lambdas", "Containers", "Concurrency", "Language", "Text", "Reading"}) {
                ((Runnable) loader.loadClass("weft.snapshot.".concat(part)).getConstructor().newInstance()).run();
            }
        }
    }

    static void loadNests(String... hosts) {
        try {
            for (String host : hosts) Class.forName(host, false, null).getNestMembers();
        } catch (ClassNotFoundException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
