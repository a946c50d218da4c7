import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.client.utils.MessageUtil;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;

/**
 * Every way in which a stock 4.9 or 5.x client uses brokers, on a topic of its own.
 *
 * <pre>
 * Everything TOPIC [pop]
 * </pre>
 *
 * It prints "passed" and the name of each way, and "vip BROKER IP:PORT" for where sends over the VIP channel were stored.
 * With "pop" it also reads as the group TOPIC-pop, which the brokers must have in that mode. It exits with 1 on failure.
 */
public class Everything {
    private static final int PATIENCE_MILLIS = 120_000, ORDERED = 20;
    private static final Set<String> SENT = Set.of("sync", "async", "oneway", "batch-1", "batch-2");

    private static String topic;
    private static DefaultMQProducer producer;

    public static void main(String[] args) {
        try {
            System.setProperty("rocketmq.client.rebalance.waitInterval", "1000");
            topic = args[0];
            producer = brisk(new DefaultMQProducer(topic));
            producer.setSendMsgTimeout(PATIENCE_MILLIS);
            producer.start();
            send();
            var pushed = push();
            pull();
            if (args.length > 1) {
                pop();
            }
            retry();
            order();
            transact();
            request();
            vip();
            pushed.shutdown(); // commits its offsets, which a running consumer first does after 10 s
            System.exit(0);
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void send() throws Exception {
        System.out.println("unique key " + producer.send(message("sent", "sync")).getMsgId());
        var results = new CopyOnWriteArrayList<SendResult>();
        producer.send(message("sent", "async"), new SendCallback() {
            public void onSuccess(SendResult result) {
                results.add(result);
            }

            public void onException(Throwable e) {
                e.printStackTrace();
            }
        });
        producer.sendOneway(message("sent", "oneway"));
        producer.send(List.of(message("sent", "batch-1"), message("sent", "batch-2")));
        await("send", () -> !results.isEmpty());
    }

    private static DefaultMQPushConsumer push() throws Exception {
        var consumer = consumer("push", "sent");
        Set<String> bodies = collect(consumer);
        await("push", () -> bodies.equals(SENT));
        return consumer;
    }

    private static void pop() throws Exception {
        var consumer = consumer("pop", "sent");
        DefaultMQPushConsumer.class.getMethod("setClientRebalance", boolean.class).invoke(consumer, false); // 4.9 lacks it
        Set<String> bodies = ConcurrentHashMap.newKeySet();
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            messages.stream().filter(m -> m.getProperty("POP_CK") != null).forEach(m -> bodies.add(body(m)));
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        await("pop", () -> bodies.equals(SENT));
    }

    private static void pull() throws Exception {
        var consumer = brisk(new DefaultLitePullConsumer(topic + "-pull"));
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.subscribe(topic, "sent");
        consumer.start();
        var bodies = new TreeSet<String>();
        await("pull", () -> {
            consumer.poll(100).forEach(m -> bodies.add(body(m)));
            return bodies.equals(SENT);
        });
    }

    private static void retry() throws Exception {
        producer.send(message("retry", "retry"));
        var origins = new CopyOnWriteArrayList<String>();
        var consumer = consumer("retry", "retry");
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            // A client that cannot send a message back tries it again by itself. Only a broker sets this property.
            String origin = messages.get(0).getProperty("RETRY_TOPIC");
            if (origin == null) {
                context.setDelayLevelWhenNextConsume(1);
                return ConsumeConcurrentlyStatus.RECONSUME_LATER;
            }
            origins.add(origin);
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        await("retry", () -> origins.contains(topic));
    }

    private static void order() throws Exception {
        List<String> sent = new ArrayList<>(), received = new CopyOnWriteArrayList<>();
        for (int i = 0; i < ORDERED; i++) {
            sent.add("step-" + i);
            producer.send(message("order", sent.get(i)), (queues, message, key) -> queues.get(0), null);
        }
        var consumer = consumer("order", "order");
        consumer.registerMessageListener((MessageListenerOrderly) (messages, context) -> {
            messages.forEach(m -> received.add(body(m)));
            return ConsumeOrderlyStatus.SUCCESS;
        });
        consumer.start();
        await("order", () -> received.equals(sent));
    }

    private static void transact() throws Exception {
        var sender = brisk(new TransactionMQProducer(topic + "-transactions"));
        sender.setSendMsgTimeout(PATIENCE_MILLIS);
        sender.setTransactionListener(new TransactionListener() {
            public LocalTransactionState executeLocalTransaction(Message message, Object outcome) {
                return (LocalTransactionState) outcome;
            }

            public LocalTransactionState checkLocalTransaction(MessageExt message) {
                return body(message).equals("ROLLBACK_MESSAGE") ? LocalTransactionState.ROLLBACK_MESSAGE : LocalTransactionState.COMMIT_MESSAGE;
            }
        });
        sender.start();
        for (var outcome : LocalTransactionState.values()) {
            sender.sendMessageInTransaction(message("transaction", outcome.name()), outcome);
        }
        Set<String> bodies = collect(consumer("transaction", "transaction"));
        await("transaction", () -> bodies.equals(Set.of("COMMIT_MESSAGE", "UNKNOW")));
    }

    private static void request() throws Exception {
        var consumer = consumer("request", "request");
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            try {
                producer.send(MessageUtil.createReplyMessage(messages.get(0), "answer".getBytes(StandardCharsets.UTF_8)));
            } catch (Exception e) {
                e.printStackTrace();
            }
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        String answer = body(producer.request(message("request", "question"), PATIENCE_MILLIS));
        await("request", () -> answer.equals("answer"));
    }

    private static void vip() throws Exception {
        var sender = new DefaultMQProducer(topic + "-vip");
        sender.setInstanceName("vip");
        sender.setVipChannelEnabled(true);
        sender.setSendMsgTimeout(PATIENCE_MILLIS);
        sender.start();
        var stored = new TreeSet<String>();
        for (var queue : sender.fetchPublishMessageQueues(topic)) {
            String host = MessageDecoder.decodeMessageId(sender.send(message("vip", "vip"), queue).getOffsetMsgId()).getAddress().toString();
            stored.add("vip " + queue.getBrokerName() + " " + host.substring(host.indexOf('/') + 1));
        }
        stored.forEach(System.out::println);
    }

    private static DefaultMQPushConsumer consumer(String group, String tag) throws Exception {
        var consumer = brisk(new DefaultMQPushConsumer(topic + "-" + group));
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.subscribe(topic, tag);
        return consumer;
    }

    private static Set<String> collect(DefaultMQPushConsumer consumer) throws Exception {
        Set<String> bodies = ConcurrentHashMap.newKeySet();
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            messages.forEach(m -> bodies.add(body(m)));
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        return bodies;
    }

    /** Shortens what this program would only wait for. All such clients share their connections. */
    private static <Client extends ClientConfig> Client brisk(Client client) {
        client.setInstanceName("everything");
        client.setPollNameServerInterval(1000);
        client.setHeartbeatBrokerInterval(1000);
        return client;
    }

    private static Message message(String tag, String body) {
        return new Message(topic, tag, body, body.getBytes(StandardCharsets.UTF_8));
    }

    private static String body(Message message) {
        return new String(message.getBody(), StandardCharsets.UTF_8);
    }

    private static void await(String way, Callable<Boolean> isDone) throws Exception {
        for (long end = System.currentTimeMillis() + PATIENCE_MILLIS; !isDone.call(); Thread.sleep(50)) {
            if (System.currentTimeMillis() > end) {
                throw new IllegalStateException(way + " did not pass in time");
            }
        }
        System.out.println("passed " + way);
    }
}
