// Records of many sizes are checksummed, hashed, sealed and armoured, as a store or a network protocol would, and then
// opened and checked again. The time includes the warm-up.
// flags: -Xms256m -Xmx256m

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class SealedRecords {
    static final int RECORDS = 30_000;
    static final String[] CIPHERS = {
        "AES/GCM/NoPadding", "ChaCha20-Poly1305", "AES/GCM/NoPadding", "AES/CTR/NoPadding"};
    static final String[] DIGESTS = {"SHA-256", "SHA-1", "SHA-256", "SHA-512", "MD5"};
    static final byte[] SECRET = "thirty-two bytes of test secret.".getBytes();

    static byte[] crypt(int mode, int serial, byte[] data) throws Exception {
        String name = CIPHERS[serial % CIPHERS.length];
        byte[] nonce = ByteBuffer.allocate(name.contains("CTR") ? 16 : 12).putInt(serial).array();
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(mode, new SecretKeySpec(SECRET, name.startsWith("AES") ? "AES" : "ChaCha20"),
                name.contains("GCM") ? new GCMParameterSpec(128, nonce) : new IvParameterSpec(nonce));
        return cipher.doFinal(data);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        byte[] source = new byte[1 << 17];
        random.nextBytes(source);
        long checksum = 0, start = System.nanoTime();
        for (int serial = 0; serial < RECORDS; serial++) {
            int from = random.nextInt(1 << 16);
            byte[] record = Arrays.copyOfRange(source, from, from + random.nextInt(256 << random.nextInt(9)));
            byte[] armoured = Base64.getEncoder().encode(crypt(Cipher.ENCRYPT_MODE, serial, record));
            Checksum crc = serial % 3 == 0 ? new CRC32C() : new CRC32();
            crc.update(armoured);
            byte[] opened = crypt(Cipher.DECRYPT_MODE, serial, Base64.getDecoder().decode(armoured));
            if (!Arrays.equals(opened, record)) throw new AssertionError("record " + serial);
            byte[] digest = MessageDigest.getInstance(DIGESTS[serial % DIGESTS.length]).digest(opened);
            checksum = checksum * 31 + crc.getValue() + Arrays.hashCode(digest);
        }
        long elapsed = System.nanoTime() - start;
        System.out.println("checksum " + checksum);
        System.err.println("metric time " + elapsed / 1e6 + " ms");
    }
}
