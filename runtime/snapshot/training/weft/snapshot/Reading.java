package weft.snapshot;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.FileReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Reading files, resources and services. It writes to none. */
public final class Reading implements Runnable {
    public Reading() {}

    @Override
    public void run() {
        Path jar = Path.of(System.getProperty("java.class.path"));
        try (Stream<Path> folder = Files.list(jar.getParent());
                BufferedReader reader = new BufferedReader(new FileReader(jar.toFile()));
                InputStream resource = Reading.class.getResourceAsStream("Reading.class");
                DataOutputStream data = new DataOutputStream(new ByteArrayOutputStream());
                PrintWriter writer = new PrintWriter(new StringWriter())) {
            writer.println(folder.anyMatch(Files::isRegularFile));
            writer.println(reader.readLine());
            data.write(Files.readAllBytes(jar));
            resource.transferTo(data);
            new Properties().load(new StringReader("key=value"));
            ServiceLoader.load(Runnable.class, Reading.class.getClassLoader()).findFirst();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
