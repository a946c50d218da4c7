import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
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
            MQAdminStartup.main(line.split("\t"));
            // mqadmin keeps -n there, where the next command would find it.
            System.clearProperty("rocketmq.namesrv.addr");
        }
    }
}
