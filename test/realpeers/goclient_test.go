package realpeers_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	rocketmq "github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
	"github.com/apache/rocketmq-client-go/v2/rlog"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = BeforeSuite(func() { rlog.SetLogLevel("error") })

// sendWithGo returns the bodies that it sent, and how many each broker group took.
func sendWithGo(nameServer, topic string, count int) (bodies []string, taken map[string]int) {
	GinkgoHelper()
	sender := must(rocketmq.NewProducer(producer.WithNameServer([]string{nameServer}),
		producer.WithInstanceName("go-sender-"+topic), producer.WithGroupName("go-senders"),
		producer.WithRetry(0), producer.WithSendMsgTimeout(patience)))
	Expect(sender.Start()).To(Succeed())
	DeferCleanup(sender.Shutdown)
	taken = map[string]int{}
	for i := range count {
		bodies = append(bodies, fmt.Sprint("go-", i))
		result := must(sender.SendSync(context.Background(), primitive.NewMessage(topic, []byte(bodies[i]))))
		Expect(result.Status).To(Equal(primitive.SendOK))
		taken[result.MessageQueue.BrokerName]++
	}
	return bodies, taken
}

// receiveWithGo starts a consumer, and returns a function that lists the bodies so far.
func receiveWithGo(nameServer, topic string) func() []string {
	GinkgoHelper()
	var mu sync.Mutex
	bodies := map[string]bool{}
	receiver := must(rocketmq.NewPushConsumer(consumer.WithNameServer([]string{nameServer}),
		consumer.WithInstance("go-receiver-"+topic), consumer.WithGroupName("go-receivers"),
		consumer.WithConsumeFromWhere(consumer.ConsumeFromFirstOffset)))
	Expect(receiver.Subscribe(topic, consumer.MessageSelector{},
		func(_ context.Context, messages ...*primitive.MessageExt) (consumer.ConsumeResult, error) {
			mu.Lock()
			defer mu.Unlock()
			for _, message := range messages {
				bodies[string(message.Body)] = true
			}
			return consumer.ConsumeSuccess, nil
		})).To(Succeed())
	Expect(receiver.Start()).To(Succeed())
	DeferCleanup(receiver.Shutdown)
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Collect(maps.Keys(bodies))
	}
}
