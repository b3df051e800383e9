package weft.litmus;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The socket to the {@code weft} command. stress/command/litmus/vm.h describes the messages. */
final class Channel {
    private final DataInputStream in =
            new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
    private final DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.in)));

    /** Takes over standard input, which is the socket. */
    Channel() {
        System.setIn(InputStream.nullInputStream());
    }

    List<String> receive() throws IOException {
        List<String> fields = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            fields.add(new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8));
        }
        return fields;
    }

    /** A collection becomes a field for each of its elements. */
    void send(Object... parts) throws IOException {
        List<Object> fields = new ArrayList<>();
        for (Object part : parts) {
            fields.addAll(part instanceof Collection<?> elements ? elements : List.of(part));
        }
        out.writeInt(fields.size());
        for (Object field : fields) {
            byte[] bytes = field.toString().getBytes(StandardCharsets.UTF_8);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
        out.flush();
    }
}
