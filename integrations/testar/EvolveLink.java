import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** TESTAR's end of the link: JSON lines on standard input and output. See docs/testar.md. */
final class EvolveLink {
    private static final int VERSION = 1;

    private final BufferedReader input =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    private final PrintStream output = System.out;

    /** Sets our lines apart from TESTAR's own output, which quotes the tested application. */
    private final String mark;

    EvolveLink() {
        mark = receive().get("mark").getAsString();
        JsonObject hello = message("hello");
        hello.addProperty("version", VERSION);
        send(hello);
    }

    static JsonObject message(String type) {
        JsonObject message = new JsonObject();
        message.addProperty("type", type);
        return message;
    }

    static boolean is(JsonObject message, String type) {
        return message.get("type").getAsString().equals(type);
    }

    /** The next message. The end of input is the message "quit". */
    JsonObject receive() {
        try {
            String line = input.readLine();
            return line == null ? message("quit") : new Gson().fromJson(line, JsonObject.class);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    void send(JsonObject message) {
        // One write, so that no other thread's output lands inside the line.
        byte[] line = ("\n" + mark + message + "\n").getBytes(StandardCharsets.UTF_8);
        output.write(line, 0, line.length);
        output.flush();
    }
}
