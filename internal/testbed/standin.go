package testbed

import (
	"fmt"
	"net"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// StandIn is a broker that can be asked. The real-peer suite asks stock ones.
type StandIn struct {
	*Fake
	Broker client.Broker
}

// StartStandIn gives a broker an address on which it answers. Once stopped, that address refuses.
func StartStandIn(broker client.Broker) *StandIn {
	GinkgoHelper()
	broker.Address = DeadAddress()
	listener, err := net.Listen("tcp", broker.Address)
	Expect(err).NotTo(HaveOccurred())
	return &StandIn{startFakeOn(listener, AnswerAs(broker)), broker}
}

// AnswerAs tells of a broker as a stock one does: with its topics unmasked, and its permission apart.
func AnswerAs(broker client.Broker) Script {
	return func(_ *FakeConn, request, reply *protocol.Command) {
		switch request.Code {
		case harness.GetBrokerConfig:
			reply.Body = harness.BrokerConfig(broker)
		case harness.GetAllTopicConfig:
			reply.Body = harness.AllTopicConfig(protocol.Registration{DataVersion: protocol.DataVersion{StateVersion: broker.StateVersion}, Topics: broker.Topics})
		default:
			reply.Code = protocol.NotSupported
		}
	}
}

// AnswerUnderController is AnswerAs for a broker whose log has reached an epoch, whatever its data version says.
// idByThen is its id when it is asked for that, after its config and its topics.
func AnswerUnderController(broker client.Broker, epoch, idByThen int64) Script {
	return func(conn *FakeConn, request, reply *protocol.Command) {
		AnswerAs(broker)(conn, request, reply)
		switch request.Code {
		case harness.GetBrokerConfig:
			reply.Body = append(reply.Body, "enableControllerMode=true\n"...)
		case harness.GetBrokerEpochs:
			reply.Code = protocol.Success
			reply.Body = fmt.Appendf(nil, `{"brokerId":%d,"brokerName":%q,"epochList":[{"epoch":1},{"epoch":%d}]}`, idByThen, broker.Name, epoch)
		}
	}
}
