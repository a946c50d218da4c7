package nameserver_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
)

func TestNameServer(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(Patience)
	SetDefaultConsistentlyDuration(300 * time.Millisecond)
	RunSpecs(t, "The name server")
}

var _ = BeforeEach(ForbidLeaks)

// The addresses of Broker("a") and Broker("b").
const (
	addressA = "a.invalid:10911"
	addressB = "b.invalid:10911"
)

// registerOn registers Broker(name) over a new connection.
func registerOn(replica *Replica, name string, fields ...string) *Wire {
	GinkgoHelper()
	broker := Dial(replica.Address)
	Expect(broker.Call(With(Registration(name), fields...))).To(BeAccepted())
	return broker
}
