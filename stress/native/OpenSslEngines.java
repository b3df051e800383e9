// TLS in memory through Netty's binding of OpenSSL, which calls Java back to choose and check certificates; and APR
// through Tomcat's binding.
// flags: -Xmx64m --enable-native-access=ALL-UNNAMED -Djava.library.path=.:/usr/lib/x86_64-linux-gnu
// jars: netty-common.jar netty-buffer.jar netty-transport.jar netty-codec.jar netty-handler.jar netty-tcnative.jar tomcat9-jni.jar

import io.netty.buffer.*;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.*;
import java.io.FileInputStream;
import java.nio.file.*;
import java.security.KeyStore;
import javax.net.ssl.*;
import org.apache.tomcat.jni.Library;
import org.apache.tomcat.jni.Pool;

public class OpenSslEngines {
    static boolean deliver(EmbeddedChannel from, EmbeddedChannel to) {
        Object record = from.readOutbound();
        if (record != null) to.writeInbound(record);
        return record != null;
    }

    static void tomcat() throws Exception {
        Library.initialize(null);
        long pool = Pool.create(0);
        System.out.println(Library.versionString() + " " + org.apache.tomcat.jni.SSL.initialize(null));
        long context = org.apache.tomcat.jni.SSLContext.make(pool, org.apache.tomcat.jni.SSL.SSL_PROTOCOL_ALL, 1);
        System.out.println(String.join(" ", org.apache.tomcat.jni.SSLContext.getCiphers(context)));
        Pool.destroy(pool);
    }

    public static void main(String[] args) throws Exception {
        // Debian's name for the library is not one that Netty looks for.
        Files.copy(Path.of("/usr/lib/x86_64-linux-gnu/jni/libnetty-tcnative.so"), Path.of("libnetty_tcnative.so"));
        OpenSsl.ensureAvailability();
        new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-genkeypair", "-keyalg", "EC", "-dname",
                "CN=test", "-keystore", "keys", "-storepass", "secret").start().waitFor();
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(new FileInputStream("keys"), "secret".toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, "secret".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("SunX509");
        trust.init(store);
        SslContext servers = SslContextBuilder.forServer(keys).sslProvider(SslProvider.OPENSSL).build();
        SslContext clients = SslContextBuilder.forClient().trustManager(trust).sslProvider(SslProvider.OPENSSL).build();
        long sum = 0;
        for (int connection = 0; connection < 100; connection++) {
            EmbeddedChannel server = new EmbeddedChannel(servers.newHandler(ByteBufAllocator.DEFAULT));
            EmbeddedChannel client = new EmbeddedChannel(clients.newHandler(ByteBufAllocator.DEFAULT));
            client.writeAndFlush(Unpooled.wrappedBuffer(("message " + connection).repeat(5000).getBytes()));
            while (deliver(client, server) | deliver(server, client)) {}
            for (ByteBuf received; (received = server.readInbound()) != null; received.release())
                while (received.isReadable()) sum = sum * 31 + received.readByte();
            client.finishAndReleaseAll();
            server.finishAndReleaseAll();
            if (connection % 20 == 0) System.gc();
        }
        if (sum == 0) throw new AssertionError("nothing arrived");
        tomcat();
        System.out.println(sum);
    }
}
