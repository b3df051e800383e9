// modes: default
import java.io.*;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.logging.*;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.xml.sax.InputSource;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Parts of the class library that lean on its native libraries or on reflection. The output is HotSpot's. */
public class LibraryAreas {
    public static void main(String[] arguments) throws Exception {
        show("files", LibraryAreas::files);
        show("watching", LibraryAreas::watching);
        show("sockets", LibraryAreas::sockets);
        show("selectors", LibraryAreas::selectors);
        show("processes", LibraryAreas::processes);
        show("zip", LibraryAreas::zip);
        show("serialization", LibraryAreas::serialization);
        show("proxies", LibraryAreas::proxies);
        show("logging", LibraryAreas::logging);
        show("xml", LibraryAreas::xml);
        show("crypto", LibraryAreas::crypto);
        show("text", LibraryAreas::text);
    }

    static void show(String area, Callable<List<?>> action) throws Exception {
        System.out.println(area + ": " + action.call());
    }

    static List<?> files() throws IOException {
        Path folder = Files.createTempDirectory("areas");
        Path file = Files.writeString(folder.resolve("a.txt"), "one\ntwo\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), file);
        try (var random = new RandomAccessFile(link.toFile(), "rw"); FileLock lock = random.getChannel().lock()) {
            random.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 3).load().put((byte) 'O');
            return List.of(Files.readAllLines(link), random.length(), lock.isValid(), folder.toFile().list().length,
                    PosixFilePermissions.toString(Files.getPosixFilePermissions(link)),
                    Files.exists(Path.of(URI.create("jrt:/java.base/java/lang/Object.class"))));
        } finally {
            for (Path path : List.of(link, file, folder)) Files.delete(path);
        }
    }

    static List<?> watching() throws Exception {
        Path folder = Files.createTempDirectory("areas");
        try (WatchService service = folder.getFileSystem().newWatchService()) {
            folder.register(service, StandardWatchEventKinds.ENTRY_CREATE);
            Files.delete(Files.createFile(folder.resolve("new")));
            return List.of(service.take().pollEvents().getFirst().context());
        } finally {
            Files.delete(folder);
        }
    }

    static List<?> sockets() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (var server = new ServerSocket(0, 1, loopback); var client = new Socket(loopback, server.getLocalPort());
                Socket accepted = server.accept(); var datagrams = new DatagramSocket(0, loopback)) {
            client.getOutputStream().write("stream".getBytes(UTF_8));
            client.shutdownOutput();
            datagrams.send(new DatagramPacket(new byte[3], 3, datagrams.getLocalSocketAddress()));
            DatagramPacket packet = new DatagramPacket(new byte[9], 9);
            datagrams.receive(packet);
            return List.of(new String(accepted.getInputStream().readAllBytes(), UTF_8), packet.getLength(),
                    NetworkInterface.getByInetAddress(loopback).isLoopback());
        }
    }

    static List<?> selectors() throws Exception {
        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open(); var source = pipe.source(); var sink = pipe.sink()) {
            source.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            sink.write(ByteBuffer.allocateDirect(5));
            int ready = selector.select(), read = source.read(ByteBuffer.allocate(9));
            Thread.currentThread().interrupt();
            return List.of(ready, read, selector.select(), Thread.interrupted());
        }
    }

    static List<?> processes() throws Exception {
        Process child = new ProcessBuilder("/bin/sh", "-c", "read line; echo got $line; exit 3").start();
        try (var input = child.outputWriter()) {
            input.write("it\n");
        }
        return List.of(child.inputReader().readLine(), child.waitFor(), ProcessHandle.current().isAlive());
    }

    static List<?> zip() throws IOException {
        Path archive = Files.createTempFile("areas", ".zip");
        try {
            try (var out = new ZipOutputStream(Files.newOutputStream(archive))) {
                out.putNextEntry(new ZipEntry("entry"));
                out.write("abc".repeat(10_000).getBytes(UTF_8));
            }
            try (var file = new ZipFile(archive.toFile()); var system = FileSystems.newFileSystem(archive)) {
                ZipEntry entry = file.getEntry("entry");
                return List.of(entry.getCrc(), file.getInputStream(entry).readAllBytes().length,
                        Files.size(system.getPath("entry")));
            }
        } finally {
            Files.delete(archive);
        }
    }

    record Point(int x, String name) implements Serializable {}

    @SuppressWarnings("serial") // The default serialVersionUID is computed by reflection.
    static class Bean implements Serializable {
        static final Object INITIALIZED = new Object();
        final long id = System.nanoTime();
        transient int dropped = 4;
    }

    static List<?> serialization() throws Exception {
        Bean bean = new Bean();
        Callable<String> lambda = (Callable<String> & Serializable) () -> "lambda";
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Object[] {bean, lambda, new Point(1, "p"), new TreeMap<>(Map.of(DayOfWeek.MONDAY, 2.5))});
        }
        Object[] read = (Object[]) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        return List.of(((Bean) read[0]).id == bean.id, ((Bean) read[0]).dropped, ((Callable<?>) read[1]).call(), read[2],
                read[3], ObjectStreamClass.lookup(Bean.class).getSerialVersionUID());
    }

    static List<?> proxies() throws Exception {
        var proxy = (Comparator<?>) Proxy.newProxyInstance(LibraryAreas.class.getClassLoader(),
                new Class<?>[] {Comparator.class}, (self, method, arguments) -> method.getName().length());
        return List.of(proxy.compare(null, null), proxy.hashCode(), Arrays.asList(Deprecated.class.getAnnotations()).size(),
                Thread.class.getMethod("stop").getAnnotation(Deprecated.class).since());
    }

    static List<?> logging() {
        List<String> lines = new ArrayList<>();
        Logger logger = Logger.getAnonymousLogger();
        logger.setUseParentHandlers(false);
        logger.setFilter(record -> lines.add(record.getSourceMethodName() + " " + record.getMessage()));
        logger.log(Level.WARNING, "seen");
        logger.fine("unseen");
        return lines;
    }

    static List<?> xml() throws Exception {
        var document = DocumentBuilderFactory.newInstance().newDocumentBuilder()
                .parse(new InputSource(new StringReader("<a><b n='2'/><b n='5'>x&amp;y</b></a>")));
        return List.of(XPathFactory.newInstance().newXPath().evaluate("concat(sum(//@n), //b[2])", document));
    }

    static List<?> crypto() throws Exception {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest("weft".getBytes(UTF_8));
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(digest, "AES"), new GCMParameterSpec(128, new byte[12]));
        KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        Signature signature = Signature.getInstance("Ed25519");
        signature.initSign(keys.getPrivate());
        byte[] signed = signature.sign();
        signature.initVerify(keys.getPublic());
        return List.of(HexFormat.of().formatHex(cipher.doFinal(new byte[4])), signature.verify(signed),
                new BigInteger(1, digest).modPow(BigInteger.valueOf(65537), BigInteger.TEN.pow(20)));
    }

    static List<?> text() {
        ZonedDateTime time = Instant.ofEpochSecond(1_000_000_000).atZone(ZoneId.of("Australia/Lord_Howe"));
        return List.of(time, DateTimeFormatter.ofPattern("EEEE MMMM", Locale.FRENCH).format(time),
                String.format(Locale.GERMANY, "%,.2f", new BigDecimal("1234567.891")),
                Arrays.toString("\u65e5".getBytes(Charset.forName("Shift_JIS"))), Character.getName(0x20ac));
    }
}
