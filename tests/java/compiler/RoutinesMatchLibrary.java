// Each routine gives what the library's own code gives. The same seeded calls run in several VMs, one of them without
// routines, and each prints a hash of all the results and exceptions of an area.
// modes: default

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.Signature;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class RoutinesMatchLibrary {
    /** More than a routine does without a pause. */
    static final int LONG = 140_000;

    static Random random;
    static int turn;
    static long hash;

    /** Every short length, then those around the multiples of a vector and of a batch, and at the end a long one. */
    static int length() {
        if (turn < 0) return LONG + random.nextInt(200);
        if (turn < 140) return turn;
        return Math.max(0, (16 << random.nextInt(6)) * random.nextInt(1, 4) + random.nextInt(-17, 18));
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        if (random.nextInt(6) == 0) Arrays.fill(bytes, (byte) -1); // The most carries.
        return bytes;
    }

    // With plain loops, so that no routine judges itself.
    static void note(Object value) {
        switch (value) {
            case null -> note(-1);
            case byte[] array -> { for (byte b : array) hash = hash * 1_000_003 + b; }
            case char[] array -> { for (char c : array) hash = hash * 1_000_003 + c; }
            case long[] array -> { for (long n : array) hash = hash * 1_000_003 + n; }
            case Object[] array -> { for (Object element : array) note(element); }
            case String text -> { for (int i = 0; i < text.length(); i++) hash = hash * 1_000_003 + text.charAt(i); }
            case Boolean truth -> note(truth ? 1 : 0);
            case BigInteger number -> note(number.toByteArray());
            default -> hash = hash * 1_000_003 + ((Number) value).longValue();
        }
    }

    static void attempt(Callable<Object> call) {
        try {
            note(call.call());
        } catch (Exception e) {
            note((e instanceof InvocationTargetException ? e.getCause() : e).toString());
        }
    }

    /** Mostly one letter, so that searches have near misses and comparisons run long. */
    static char[] chars(int length) {
        char[] chars = new char[length];
        Arrays.fill(chars, "aaa\u00e9\u0161".charAt(random.nextInt(5)));
        for (int n = random.nextInt(4); n > 0 && length > 0; n--) {
            int place = turn < 0 ? length - 1 - random.nextInt(9) : random.nextInt(length);
            chars[place] = "bb\u007f\u0080\u00ff\u0100\u6100\uffee".charAt(random.nextInt(8));
        }
        return chars;
    }

    static void strings() {
        char[] a = chars(length()), b = Arrays.copyOf(a, Math.max(0, a.length - random.nextInt(5) / 3));
        if (b.length > 0 && random.nextInt(4) > 0)
            b[b.length - 1 - random.nextInt(Math.min(b.length, 150))] ^= 1 << random.nextInt(9);
        String s = new String(a), t = new String(b);
        int from = random.nextInt(Math.min(a.length, 99) + 1);
        String pattern = t.substring(Math.max(0, t.length() - random.nextInt(40)));
        if (random.nextBoolean()) pattern += pattern;
        note(new Object[] {s.equals(t), s.compareTo(t), t.compareTo(s), s.hashCode(), Arrays.equals(a, b),
            Arrays.mismatch(a, b), Arrays.compare(a, from, a.length, b, 0, b.length), s.indexOf(pattern),
            s.indexOf(pattern, from), s.indexOf('b', from), s.indexOf('\u6100'), s.indexOf(-1),
            "a\u00e9ba\0".indexOf("\0ab\u00e9\u0161c".charAt(random.nextInt(6))), s.toCharArray(),
            s.getBytes(ISO_8859_1), new String(s.getBytes(UTF_8), UTF_8), (s + '\u3042').substring(from, a.length),
            new StringBuilder(s).indexOf(pattern, from)});
        for (var charset : List.of(US_ASCII, ISO_8859_1)) {
            ByteBuffer encoded = ByteBuffer.allocate(a.length);
            charset.newEncoder().encode(CharBuffer.wrap(a), encoded, true);
            note(new Object[] {encoded.position(), encoded.array()});
        }
    }

    /** Within one window of sixteen bytes, or just beyond it. */
    static void shortStrings() {
        String s = new String(chars(random.nextInt(20))), t = new String(chars(random.nextInt(20)));
        for (int from = 0; from <= s.length(); from++) {
            note(new Object[] {s.indexOf('b', from), s.indexOf(0, from), s.indexOf('a', from),
                s.indexOf('\u6100', 0, from), s.indexOf(s.length()), s.substring(from).compareTo(t),
                s.compareTo(s.substring(0, from))});
        }
    }

    static void arrays() {
        byte[] a = bytes(length()), b = a.clone();
        if (b.length > 0 && random.nextInt(4) > 0) b[b.length - 1 - random.nextInt(Math.min(b.length, 300))]++;
        short[] shorts = new short[a.length / 2];
        int[] ints = new int[a.length / 4], others = new int[a.length / 4];
        ByteBuffer.wrap(a).asShortBuffer().get(shorts);
        ByteBuffer.wrap(a).asIntBuffer().get(ints);
        ByteBuffer.wrap(b).asIntBuffer().get(others);
        long bits = random.nextLong(), mask = random.nextLong() >> random.nextInt(64);
        note(new Object[] {Arrays.equals(a, b), Arrays.mismatch(a, b), Arrays.mismatch(ints, others),
            Arrays.hashCode(a), Arrays.hashCode(shorts), Arrays.hashCode(ints), direct(a).mismatch(ByteBuffer.wrap(b)),
            Long.compress(bits, mask), Long.expand(bits, mask), Integer.compress((int) bits, (int) mask),
            Integer.expand((int) bits, (int) mask)});
    }

    static ByteBuffer direct(byte[] bytes) {
        return ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
    }

    /** Calls the library's inner methods, whose callers would have checked, with arguments that are often wrong. */
    static void badArguments() throws Exception {
        String[] names = {"StringLatin1 inflate 5", "StringLatin1 indexOfChar 4", "StringLatin1 indexOf 5",
            "StringUTF16 indexOfChar 4", "StringUTF16 indexOf 5", "StringUTF16 indexOfLatin1 5",
            "StringUTF16 compress 5", "StringUTF16 getChars 5", "StringCoding countPositives 3",
            "StringCoding implEncodeISOArray 5", "StringCoding implEncodeAsciiArray 5"};
        String[] words = names[turn % names.length].split(" ");
        List<Method> methods = new ArrayList<>(List.of(Class.forName("java.lang." + words[0]).getDeclaredMethods()));
        methods.removeIf(m -> !m.getName().equals(words[1]) || m.getParameterCount() != Integer.parseInt(words[2]));
        methods.sort((a, b) -> a.toString().compareTo(b.toString()));
        for (int n = 0; n < 100; n++) {
            Method method = methods.get(n % methods.size());
            method.setAccessible(true);
            Object[] arguments = new Object[method.getParameterCount()];
            for (int i = 0; i < arguments.length; i++) {
                Class<?> element = method.getParameterTypes()[i].getComponentType();
                if (element == null) {
                    int[] corners = {-1, Integer.MIN_VALUE, Integer.MAX_VALUE, 0x10000};
                    arguments[i] = random.nextInt(12) == 0 ? corners[random.nextInt(4)] : random.nextInt(8);
                } else if (random.nextInt(30) > 0) {
                    arguments[i] = Array.newInstance(element, random.nextInt(16));
                    for (int j = 0; j < Array.getLength(arguments[i]); j++) {
                        if (random.nextInt(6) > 0) continue;
                        if (element == char.class) Array.setChar(arguments[i], j, (char) random.nextInt(300));
                        else Array.setByte(arguments[i], j, (byte) random.nextInt(-2, 8));
                    }
                }
            }
            try {
                note(method.invoke(null, arguments));
            } catch (InvocationTargetException e) {
                note(e.getCause().getClass().getName());
            }
            note(arguments);
        }
    }

    static void checksums() {
        byte[] data = bytes(length());
        int cut = random.nextInt(Math.min(data.length, 70) + 1);
        for (Checksum sum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            sum.update(data);
            sum.update(random.nextInt());
            sum.update(data, cut, data.length - cut);
            sum.update(direct(data).position(cut));
            note(sum.getValue());
            attempt(() -> { sum.update(data, cut, data.length); return sum.getValue(); });
        }
    }

    static void base64() {
        byte[] data = bytes(length());
        List<Base64.Encoder> encoders =
            List.of(Base64.getEncoder(), Base64.getUrlEncoder().withoutPadding(), Base64.getMimeEncoder());
        List<Base64.Decoder> decoders = List.of(Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder());
        for (int i = 0; i < 3; i++) {
            byte[] text = encoders.get(i).encode(data), target = new byte[data.length + random.nextInt(3)];
            Base64.Decoder decoder = decoders.get(i), other = decoders.get((i + 1) % 3);
            note(new Object[] {text, decoder.decode(text)});
            attempt(() -> other.decode(text));
            if (text.length > 0) text[random.nextInt(text.length)] = (byte) random.nextInt();
            attempt(() -> decoder.decode(text, target));
            attempt(() -> decoder.decode(text, text));
            note(new Object[] {target, text});
        }
    }

    static void digests() throws Exception {
        byte[] data = bytes(length());
        int cut = random.nextInt(Math.min(data.length, 200) + 1);
        for (String name : "MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512 SHA-512/256 SHA3-224 SHA3-512 MD2".split(" ")) {
            if (name.equals("MD2") && turn != 40) continue; // It has no routine.
            MessageDigest digest = MessageDigest.getInstance(name);
            digest.update(data, 0, cut);
            digest.update(data, cut, data.length - cut);
            note(digest.digest());
        }
    }

    /** In two parts, and sometimes within one array, ahead of the input or behind it. */
    static byte[] crypt(Cipher cipher, byte[] data) throws Exception {
        int cut = random.nextInt(Math.min(data.length, 50) + 1), from = random.nextInt(20), to = random.nextInt(20);
        byte[] in = new byte[data.length + 80], out = random.nextInt(3) == 0 ? in : new byte[in.length];
        System.arraycopy(data, 0, in, from, data.length);
        if (out == in && to > from) cut = 0;
        int size = cipher.update(in, from, cut, out, to);
        size += cipher.doFinal(in, from + cut, data.length - cut, out, to + size);
        note(out);
        return Arrays.copyOfRange(out, to, to + size);
    }

    static void ciphers() throws Exception {
        byte[] data = bytes(length());
        for (String name :
            List.of("AES/ECB/PKCS5Padding", "AES/CBC/PKCS5Padding", "AES/CTR/NoPadding", "AES/GCM/NoPadding",
                "AES/CFB/NoPadding", "DES/CBC/PKCS5Padding", "DES/CTR/NoPadding", "ChaCha20", "ChaCha20-Poly1305")) {
            String family = name.split("[/-]")[0];
            if (family.equals("DES") && turn % 50 != 0) continue; // It has no routine.
            byte[] secret = new byte[family.equals("DES") ? 8 : family.equals("AES") ? 16 + 8 * random.nextInt(3) : 32];
            byte[] start = new byte[family.equals("DES") ? 8 : family.equals("AES") ? 16 : 12];
            random.nextBytes(secret);
            random.nextBytes(start);
            // The counter is about to carry out of 32, 64 or all of its bits.
            Arrays.fill(start, Math.min(4 * random.nextInt(5), start.length - 1), start.length - 1, (byte) -1);
            var parameters = name.contains("ECB") ? null
                : name.contains("GCM") ? new GCMParameterSpec(128, start, 0, random.nextBoolean() ? 12 : 16)
                : name.equals("ChaCha20") ? new ChaCha20ParameterSpec(start, Integer.MAX_VALUE - random.nextInt(30))
                : new IvParameterSpec(start);
            byte[] text = data;
            for (int mode : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
                Cipher cipher = Cipher.getInstance(name);
                cipher.init(mode, new SecretKeySpec(secret, family), parameters);
                if (name.contains("GCM") || name.contains("Poly")) cipher.updateAAD(data);
                text = crypt(cipher, text);
            }
        }
    }

    static void curves() throws Exception {
        SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
        seeded.setSeed(turn + 1);
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256, seeded);
        KeyPair keys = generator.generateKeyPair();
        Signature signature = Signature.getInstance("SHA256withECDSA");
        signature.initSign(keys.getPrivate(), seeded);
        byte[] signed = signature.sign();
        signature.initVerify(keys.getPublic());
        note(new Object[] {keys.getPublic().getEncoded(), signed, signature.verify(signed)});
    }

    static void numbers() {
        BigInteger a = new BigInteger(1, bytes(turn < 0 ? LONG : length())),
                   b = new BigInteger(1, bytes(1 + random.nextInt(200)));
        int shift = random.nextInt(70);
        note(new Object[] {a.multiply(b), b.multiply(b), a.shiftLeft(shift), a.negate().shiftRight(shift),
            a.modPow(BigInteger.valueOf(shift), b.setBit(0))});
    }

    static void sorting() {
        int size = turn < 0 ? LONG / 2 + random.nextInt(99) : length(), from = random.nextInt(Math.min(size, 3) + 1);
        int spread = random.nextInt(4) == 0 ? 62 : random.nextInt(64), shape = random.nextInt(9);
        long[] longs = new long[size];
        int[] ints = new int[size];
        float[] floats = new float[size];
        double[] doubles = new double[size];
        double[] corners = {Double.NaN, -0.0, 0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -Double.MIN_VALUE};
        for (int i = 0; i < size; i++) {
            longs[i] = switch (shape) {
                case 0 -> i / 2;
                case 1 -> -i / 2;
                case 2 -> Math.min(i, size - i);
                case 3 -> random.nextInt(9) == 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
                default -> random.nextLong() >> spread;
            };
            ints[i] = shape == 3 ? (int) (longs[i] >> 32) : (int) longs[i];
            floats[i] = (float) (doubles[i] = shape == 3 || shape == 4 ? corners[random.nextInt(6)] : longs[i] / 3.0);
        }
        if (turn % 2 == 0) Arrays.parallelSort(longs, from, size);
        else Arrays.sort(longs, from, size);
        Arrays.sort(ints, 0, size - from);
        Arrays.sort(floats);
        Arrays.sort(doubles, from, size);
        note(longs);
        for (int i = 0; i < size; i++)
            hash = ((hash * 31 + ints[i]) * 31 + Float.floatToIntBits(floats[i])) * 31 + Double.hashCode(doubles[i]);
    }

    interface Area {
        void run() throws Exception;
    }

    static void run(String name, int turns, int longTurns, Area area) throws Exception {
        random = new Random(1);
        hash = 0;
        for (turn = 0; turn < turns; turn++) area.run();
        for (turn = -1; turn >= -longTurns; turn--) area.run();
        System.out.println(name + " " + hash);
    }

    static void runAreas(boolean onlyText) throws Exception {
        run("strings", 900, 6, RoutinesMatchLibrary::strings);
        run("short strings", 400, 0, RoutinesMatchLibrary::shortStrings);
        run("arrays", 250, 2, RoutinesMatchLibrary::arrays);
        run("bad arguments", 44, 0, RoutinesMatchLibrary::badArguments);
        if (onlyText) return;
        run("checksums", 250, 2, RoutinesMatchLibrary::checksums);
        run("Base64", 250, 1, RoutinesMatchLibrary::base64);
        run("digests", 200, 1, RoutinesMatchLibrary::digests);
        run("ciphers", 220, 1, RoutinesMatchLibrary::ciphers);
        run("curves", 2, 0, RoutinesMatchLibrary::curves);
        run("numbers", 160, 1, RoutinesMatchLibrary::numbers);
        run("sorting", 260, 3, RoutinesMatchLibrary::sorting);
    }

    static List<String> outputWith(String areas, String... flags) throws Exception {
        List<String> command =
            new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of(flags));
        command.addAll(List.of("--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp",
            System.getProperty("java.class.path"), "RoutinesMatchLibrary", areas));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> lines = process.inputReader().lines().toList();
        assert process.waitFor() == 0 : command + " " + lines;
        return lines;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            runAreas(args[0].equals("text"));
            return;
        }
        List<String> wanted = outputWith("all", "-XX:-UseLibraryRoutines");
        for (String flags : List.of("-Xbatch", "-XX:-UseAVX512 -XX:-UseSHA -Xbatch -XX:CompileThreshold=50",
                "-XX:-UseCpuExtensions -Xint")) {
            boolean onlyText = flags.contains("-Xint");
            List<String> found = outputWith(onlyText ? "text" : "all", flags.split(" "));
            assert found.equals(onlyText ? wanted.subList(0, 4) : wanted)
                : flags
                + " gives " + found + ", not " + wanted;
        }
    }
}
