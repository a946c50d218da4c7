import java.nio.charset.StandardCharsets;
import java.time.Instant;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;

/** Receiver TOPIC GROUP: one stock consumer. It prints "ok", the time, the body and the broker of each message, until standard input ends. */
public class Receiver {
    public static void main(String[] args) throws Exception {
        var consumer = new DefaultMQPushConsumer(args[1]);
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.subscribe(args[0], "*");
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            messages.forEach(m -> System.out.println("ok " + Instant.now() + " \"" + new String(m.getBody(), StandardCharsets.UTF_8) + "\" " + m.getBrokerName()));
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        System.in.readAllBytes();
        System.exit(0);
    }
}
