import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;

/**
 * NewProducers TOPIC PREFIX: sends PREFIX0, PREFIX1..., each from a new stock producer with no route
 * cached, until standard input ends. It prints what the probe program prints.
 */
public class NewProducers {
    private static final Instant GIVE_UP = Instant.now().plus(Duration.ofMinutes(20));

    public static void main(String[] args) throws Exception {
        Thread input = new Thread(NewProducers::awaitEndOfInput);
        input.start();
        int sent = 0;
        boolean acknowledged = true;
        // A failed body is sent again, so that those acknowledged are exactly the first so many.
        while ((input.isAlive() || !acknowledged) && Instant.now().isBefore(GIVE_UP)) {
            acknowledged = send(args[0], args[1] + sent);
            sent += acknowledged ? 1 : 0;
            Thread.sleep(500);
        }
        System.exit(0);
    }

    private static boolean send(String topic, String body) {
        var producer = new DefaultMQProducer("new-producers", new WrongRouteReporter(topic));
        producer.setInstanceName("producer-" + System.nanoTime());
        producer.setSendMsgTimeout(30_000);
        try {
            producer.start();
            producer.send(new Message(topic, body.getBytes(StandardCharsets.UTF_8)));
            System.out.println("ok " + body);
            return true;
        } catch (Exception e) {
            System.out.println("unanswered " + rootOf(e).getClass().getSimpleName());
            return false;
        } finally {
            producer.shutdown();
        }
    }

    private static Throwable rootOf(Throwable failure) {
        return failure.getCause() == null ? failure : rootOf(failure.getCause());
    }

    private static void awaitEndOfInput() {
        try {
            System.in.readAllBytes();
        } catch (IOException e) {
            e.printStackTrace();
        }
    }

    /** A send fails in the same words for a wrong answer as for none, so the answers are watched. */
    private record WrongRouteReporter(String topic) implements RPCHook {
        public void doBeforeRequest(String address, RemotingCommand request) {}

        public void doAfterResponse(String address, RemotingCommand request, RemotingCommand response) {
            if (response != null && response.getCode() != ResponseCode.SUCCESS
                && request.getCode() == RequestCode.GET_ROUTEINFO_BY_TOPIC
                && topic.equals(request.getExtFields().get("topic"))) {
                System.out.println("wrong " + address + " answered " + response.getCode());
            }
        }
    }
}
