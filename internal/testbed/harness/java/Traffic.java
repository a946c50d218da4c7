import java.nio.charset.StandardCharsets;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageQueue;

/**
 * A stock producer that sends numbered messages to a broker group's own topic, which has one queue.
 *
 * <pre>
 * Traffic GROUP
 * </pre>
 *
 * It prints "OK from IP:PORT" for each SEND_OK, and "failed" for each exception. Once its input is closed, a stock consumer
 * reads the topic back, and it prints "lost" and the numbers that were acknowledged but are not there, each with when and
 * by whom. The system property pollMillis says how often it asks for the route.
 */
@SuppressWarnings("deprecation")
public class Traffic {
    private static final int SENDERS = 4, PAUSE_MILLIS = 20, READ_SECONDS = 30;

    private static final AtomicLong sent = new AtomicLong();
    private static final Map<Long, String> acknowledged = new ConcurrentHashMap<>();
    private static volatile boolean stopping;

    public static void main(String[] args) {
        try {
            sendUntilInputEnds(args[0]);
            System.out.println("lost " + missingFrom(new MessageQueue(args[0], args[0], 0)).entrySet());
            System.exit(0);
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void sendUntilInputEnds(String topic) throws Exception {
        var producer = new DefaultMQProducer("senders");
        producer.setPollNameServerInterval(Integer.getInteger("pollMillis", 250));
        producer.start();
        var senders = new ArrayList<Thread>();
        for (int i = 0; i < SENDERS; i++) {
            senders.add(new Thread(() -> {
                while (!stopping) {
                    sendOne(producer, topic);
                }
            }));
            senders.get(i).start();
        }
        System.out.println("sending");
        System.in.readAllBytes();
        stopping = true;
        for (var sender : senders) {
            sender.join();
        }
        producer.shutdown();
    }

    private static void sendOne(DefaultMQProducer producer, String topic) {
        long number = sent.incrementAndGet();
        try {
            Thread.sleep(PAUSE_MILLIS);
            var result = producer.send(new Message(topic, Long.toString(number).getBytes(StandardCharsets.UTF_8)));
            if (result.getSendStatus() == SendStatus.SEND_OK) {
                String broker = MessageDecoder.decodeMessageId(result.getOffsetMsgId()).getAddress().toString();
                acknowledged.put(number, LocalTime.now() + broker);
                System.out.println("OK from " + broker.substring(broker.indexOf('/') + 1));
            }
        } catch (Exception e) {
            System.out.println("failed " + LocalTime.now() + " " + e.getCause() + " " + e);
        }
    }

    /** A master shows a message only once its set has it, so the end of the queue is tried for a while. */
    private static Map<Long, String> missingFrom(MessageQueue queue) throws Exception {
        var missing = new TreeMap<>(acknowledged);
        var consumer = new DefaultMQPullConsumer("readers");
        consumer.start();
        for (long offset = 0, idleSeconds = 0; !missing.isEmpty() && idleSeconds < READ_SECONDS; ) {
            var result = consumer.pull(queue, "*", offset, 1000);
            if (result.getPullStatus() == PullStatus.FOUND) {
                result.getMsgFoundList().forEach(m -> missing.remove(Long.valueOf(new String(m.getBody(), StandardCharsets.UTF_8))));
            } else {
                idleSeconds++;
                Thread.sleep(1000);
            }
            offset = result.getNextBeginOffset();
        }
        return missing;
    }
}
