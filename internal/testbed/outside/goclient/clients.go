package main

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

func (t *trial) producing(group string, more ...producer.Option) []producer.Option {
	return append(more, producer.WithNameServer(t.nameServers), producer.WithGroupName(t.topic+"-"+group), producer.WithInstanceName(group),
		producer.WithSendMsgTimeout(patience))
}

func (t *trial) consuming(group string, more ...consumer.Option) []consumer.Option {
	return append(more, consumer.WithNameServer(t.nameServers), consumer.WithGroupName(t.topic+"-"+group), consumer.WithInstance(group),
		consumer.WithConsumeFromWhere(consumer.ConsumeFromFirstOffset))
}

func (t *trial) message(tag, body string) *primitive.Message {
	return primitive.NewMessage(t.topic, []byte(body)).WithTag(tag)
}

func tagged(tag string) consumer.MessageSelector {
	return consumer.MessageSelector{Type: consumer.TAG, Expression: tag}
}

// handler gets one message at a time, and says whether it has seen enough.
type handler func(context.Context, *primitive.MessageExt) (_ consumer.ConsumeResult, isDone bool)

func (t *trial) consume(ctx context.Context, group, tag string, handle handler, more ...consumer.Option) error {
	receiver, err := rocketmq.NewPushConsumer(t.consuming(group, more...)...)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	waiting, finish := context.WithCancel(ctx)
	defer finish()
	err = receiver.Subscribe(t.topic, tagged(tag), func(ctx context.Context, messages ...*primitive.MessageExt) (consumer.ConsumeResult, error) {
		mu.Lock()
		defer mu.Unlock()
		result, isDone := handle(ctx, messages[0])
		if isDone {
			finish()
		}
		return result, nil
	})
	if err := errors.Join(err, receiver.Start()); err != nil {
		return err
	}
	<-waiting.Done()
	return ctx.Err()
}

func (t *trial) expect(ctx context.Context, group, tag string, bodies ...string) error {
	missing := slices.Clone(bodies)
	return t.consume(ctx, group, tag, func(_ context.Context, m *primitive.MessageExt) (consumer.ConsumeResult, bool) {
		missing = slices.DeleteFunc(missing, func(body string) bool { return body == string(m.Body) })
		return consumer.ConsumeSuccess, len(missing) == 0
	})
}
