import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.rocketmq.tools.command.MQAdminStartup;

/** Runs the stock mqadmin once for each line of input, whose arguments are separated by tabs. */
public class Admin {
    public static void main(String[] args) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (int done = 0; ; done++) {
            System.out.printf("mqadmin %d>\n", done);
            String line = input.readLine();
            if (line == null) {
                System.exit(0);
            }
            MQAdminStartup.main(line.isEmpty() ? new String[0] : line.split("\t"));
            forgetCommands();
            // mqadmin keeps -n there, where the next command would find it.
            System.clearProperty("rocketmq.namesrv.addr");
        }
    }

    /** Commands keep their state, such as a producer that has shut down. Releases name the list differently. */
    private static void forgetCommands() throws IllegalAccessException {
        for (var field : MQAdminStartup.class.getDeclaredFields()) {
            if (field.getType() == List.class) {
                field.setAccessible(true);
                ((List<?>) field.get(null)).clear();
            }
        }
    }
}
