import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.remoting.RPCHook;

/**
 * A stock producer and consumer, for RocketMQ 4.9 and 5.x. They find name servers as any client
 * does, by NAMESRV_ADDR for one.
 *
 * <pre>
 * Messages send     TOPIC COUNT [PREFIX]   sends the bodies PREFIX0, PREFIX1...; prints "sent COUNT"
 * Messages receive  TOPIC COUNT [PREFIX]   reads the topic from its start until COUNT different
 *                                          bodies have begun with PREFIX; prints "received COUNT"
 * Messages exchange TOPIC COUNT [PREFIX]   does both
 * </pre>
 *
 * The system properties accessKey and secretKey make it sign its calls. It exits with 1 on failure.
 */
public class Messages {
    private static final int TIMEOUT_SECONDS = 90;

    public static void main(String[] args) {
        try {
            String mode = args[0], topic = args[1], prefix = args.length > 3 ? args[3] : "";
            int count = Integer.parseInt(args[2]);
            if (!mode.equals("receive")) {
                send(topic, count, prefix);
            }
            if (!mode.equals("send")) {
                receive(topic, count, prefix);
            }
            System.exit(0);
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void send(String topic, int count, String prefix) throws Exception {
        var producer = new DefaultMQProducer("senders", signer());
        producer.setSendMsgTimeout(TIMEOUT_SECONDS * 1000);
        producer.start();
        for (int i = 0; i < count; i++) {
            producer.send(new Message(topic, (prefix + i).getBytes(StandardCharsets.UTF_8)));
        }
        producer.shutdown();
        System.out.println("sent " + count);
    }

    private static void receive(String topic, int count, String prefix) throws Exception {
        Set<String> bodies = ConcurrentHashMap.newKeySet();
        var missing = new CountDownLatch(count);
        var consumer = new DefaultMQPushConsumer("reader-" + System.nanoTime(), signer(), new AllocateMessageQueueAveragely());
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.subscribe(topic, "*");
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            for (var message : messages) {
                String body = new String(message.getBody(), StandardCharsets.UTF_8);
                if (body.startsWith(prefix) && bodies.add(body)) {
                    missing.countDown();
                }
            }
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        if (!missing.await(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            throw new IllegalStateException("only " + bodies.size() + " of " + count + " messages arrived");
        }
        System.out.println("received " + bodies.size());
    }

    private static RPCHook signer() {
        String accessKey = System.getProperty("accessKey");
        return accessKey == null ? null : new AclClientRPCHook(new SessionCredentials(accessKey, System.getProperty("secretKey")));
    }
}
