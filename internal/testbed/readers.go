package testbed

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"namesrv.dev/operator/nameserver/client"
)

// Reader asks one replica for the route of "orders" over and over, and fails the spec at a wrong answer.
// A connection that is refused or closed is no answer.
type Reader struct {
	Stop    func()
	answers atomic.Int64
}

// Read starts a reader, for whom an answer is right if it matches want.
func (r *Replica) Read(want types.GomegaMatcher) *Reader {
	reader, c := &Reader{}, Connect(r.Options, r.Address)
	reader.Stop = Background(func(ctx context.Context) {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			route, err := c.Route(ctx, "orders")
			if _, answered := errors.AsType[*client.ReplyError](err); err == nil || answered {
				Expect(route, err).To(want, "a wrong answer from %s", r.Address)
				reader.answers.Add(1)
			}
		}
	})
	return reader
}

// AwaitAnswer waits for one more right answer.
func (r *Reader) AwaitAnswer() {
	GinkgoHelper()
	Eventually(r.answers.Load).Should(BeNumerically(">", r.answers.Load()))
}
