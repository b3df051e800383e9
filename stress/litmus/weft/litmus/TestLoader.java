package weft.litmus;

import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;

/**
 * Loads the user's classes. Its parent comes first, so a jar that bundles jcstress gets Weft's annotations and
 * results.
 */
final class TestLoader extends URLClassLoader {
    TestLoader(List<Path> classPath) throws MalformedURLException {
        super(new URL[0], TestLoader.class.getClassLoader());
        for (Path entry : classPath) {
            addURL(entry.toUri().toURL());
        }
    }
}
