// Command goclient is Everything.java for the stock Go client.
//
//	goclient NAMESERVER TOPIC
//
// It prints "passed" and the name of each way in which it has used the brokers, and exits with 1 on failure.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/apache/rocketmq-client-go/v2"
	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
	"github.com/apache/rocketmq-client-go/v2/rlog"
	"golang.org/x/sync/errgroup"
)

const patience = 150 * time.Second

var sent = []string{"sync", "async", "oneway", "batch-1", "batch-2"}

type trial struct {
	nameServers []string
	topic       string
	sender      rocketmq.Producer
}

func main() {
	rlog.SetLogLevel("fatal")
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t := &trial{nameServers: os.Args[1:2], topic: os.Args[2]}
	err := t.run(ctx)
	if cancel(); err != nil {
		log.Fatal(err)
	}
}

// run tries the ways at once, since this client's timers cannot be shortened.
func (t *trial) run(ctx context.Context) (err error) {
	if t.sender, err = rocketmq.NewProducer(t.producing("sender", producer.WithQueueSelector(producer.NewHashQueueSelector()))...); err != nil {
		return err
	}
	if err := t.sender.Start(); err != nil {
		return err
	}
	var ways errgroup.Group
	for name, way := range map[string]func(context.Context) error{
		"send": t.send, "push": t.push, "pull": t.pull, "retry": t.retry, "order": t.order, "transaction": t.transact, "request": t.request,
	} {
		ways.Go(func() error {
			if err := way(ctx); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			fmt.Println("passed", name)
			return nil
		})
	}
	return ways.Wait()
}

func (t *trial) send(ctx context.Context) error {
	_, syncErr := t.sender.SendSync(ctx, t.message("sent", "sync"))
	_, batchErr := t.sender.SendSync(ctx, t.message("sent", "batch-1"), t.message("sent", "batch-2"))
	outcome := make(chan error, 1)
	if err := t.sender.SendAsync(ctx, func(_ context.Context, _ *primitive.SendResult, err error) { outcome <- err }, t.message("sent", "async")); err != nil {
		return err
	}
	return errors.Join(syncErr, batchErr, <-outcome, t.sender.SendOneWay(ctx, t.message("sent", "oneway")))
}

func (t *trial) push(ctx context.Context) error { return t.expect(ctx, "push", "sent", sent...) }

func (t *trial) pull(ctx context.Context) error {
	puller, err := rocketmq.NewPullConsumer(t.consuming("pull")...)
	if err != nil {
		return err
	}
	if err := errors.Join(puller.Subscribe(t.topic, tagged("sent")), puller.Start()); err != nil {
		return err
	}
	for missing := slices.Clone(sent); len(missing) > 0 && ctx.Err() == nil; {
		if batch, err := puller.Poll(ctx, time.Second); err == nil {
			for _, m := range batch.GetMsgList() {
				missing = slices.DeleteFunc(missing, func(body string) bool { return body == string(m.Body) })
			}
			puller.ACK(ctx, batch, consumer.ConsumeSuccess)
		}
	}
	return ctx.Err()
}

func (t *trial) retry(ctx context.Context) error {
	if _, err := t.sender.SendSync(ctx, t.message("retry", "retry")); err != nil {
		return err
	}
	return t.consume(ctx, "retry", "retry", func(ctx context.Context, m *primitive.MessageExt) (consumer.ConsumeResult, bool) {
		if m.GetProperty(primitive.PropertyRetryTopic) != "" { // only a broker sets it
			return consumer.ConsumeSuccess, true
		}
		concurrent, _ := primitive.GetConcurrentlyCtx(ctx)
		concurrent.DelayLevelWhenNextConsume = 1
		return consumer.ConsumeRetryLater, false
	})
}

func (t *trial) order(ctx context.Context) error {
	var steps, received []string
	for i := range 20 {
		steps = append(steps, fmt.Sprint("step-", i))
		if _, err := t.sender.SendSync(ctx, t.message("order", steps[i]).WithShardingKey("one")); err != nil {
			return err
		}
	}
	return t.consume(ctx, "order", "order", func(_ context.Context, m *primitive.MessageExt) (consumer.ConsumeResult, bool) {
		received = append(received, string(m.Body))
		return consumer.ConsumeSuccess, slices.Equal(received, steps)
	}, consumer.WithConsumerOrder(true))
}

// undecided leaves every transaction for the broker to check.
type undecided struct{}

func (undecided) ExecuteLocalTransaction(*primitive.Message) primitive.LocalTransactionState {
	return primitive.UnknowState
}

func (undecided) CheckLocalTransaction(*primitive.MessageExt) primitive.LocalTransactionState {
	return primitive.CommitMessageState
}

func (t *trial) transact(ctx context.Context) error {
	sender, err := rocketmq.NewTransactionProducer(undecided{}, t.producing("transactions")...)
	if err != nil {
		return err
	}
	if err := sender.Start(); err != nil {
		return err
	}
	if _, err := sender.SendMessageInTransaction(ctx, t.message("transaction", "checked")); err != nil {
		return err
	}
	return t.expect(ctx, "transaction", "transaction", "checked")
}

// request asks until it is answered: a broker can pass a reply on only after the asker's next heartbeat.
func (t *trial) request(ctx context.Context) error {
	go t.consume(ctx, "request", "request", func(ctx context.Context, m *primitive.MessageExt) (consumer.ConsumeResult, bool) { //nolint:errcheck // no answer shows it
		if reply, err := consumer.CreateReplyMessage(m, nil); err == nil {
			reply.Body = []byte("answer") // CreateReplyMessage drops its own
			_, _ = t.sender.SendSync(ctx, reply)
		}
		return consumer.ConsumeSuccess, false
	})
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		if answer, err := t.sender.Request(ctx, 5*time.Second, t.message("request", "question")); err == nil && string(answer.Body) == "answer" {
			return nil
		}
	}
	return ctx.Err()
}
