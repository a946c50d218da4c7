package testbed

import (
	"crypto/tls"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"namesrv.dev/operator/nameserver/protocol"
)

// Patience is how long a spec waits for what should come at once, on a machine that may be busy.
const Patience = 20 * time.Second

const maxFrameBytes = 1 << 27

// Wire is a bare connection, for specs that choose every byte.
type Wire struct{ net.Conn }

// Dial connects until the spec ends.
func Dial(address string) *Wire {
	GinkgoHelper()
	socket, err := net.DialTimeout("tcp", address, Patience)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { socket.Close() })
	return &Wire{socket}
}

// Secured goes on in TLS. The handshake comes with the first request.
func (w *Wire) Secured(config *tls.Config) *Wire { return &Wire{tls.Client(w.Conn, config)} }

// SendBytes writes data as it is.
func (w *Wire) SendBytes(data []byte) {
	GinkgoHelper()
	Expect(w.Write(data)).To(Equal(len(data)))
}

// Send writes requests in one piece.
func (w *Wire) Send(requests ...*protocol.Command) {
	GinkgoHelper()
	var frames []byte
	for _, request := range requests {
		frames = request.Append(frames)
	}
	w.SendBytes(frames)
}

// Receive reads one frame.
func (w *Wire) Receive() (*protocol.Command, error) {
	_ = w.SetReadDeadline(time.Now().Add(Patience)) // fails only as the read will
	return protocol.Read(w, maxFrameBytes)
}

// Call sends a request, and reads the next frame.
func (w *Wire) Call(request *protocol.Command) (*protocol.Command, error) {
	if _, err := w.Write(request.Append(nil)); err != nil {
		return nil, err
	}
	return w.Receive()
}

// ExpectClosed waits for the server to close the connection without a further byte.
func (w *Wire) ExpectClosed() {
	GinkgoHelper()
	Expect(w.SetReadDeadline(time.Now().Add(Patience))).To(Succeed())
	rest, err := io.ReadAll(w)
	Expect(rest).To(BeEmpty())
	Expect(err).To(Or(Succeed(), Not(MatchError(os.ErrDeadlineExceeded))), "the connection is still open")
}

// Request returns a 5.5.0 peer's request, with fields given as key and value in turn.
func Request(code protocol.Code, fields ...string) *protocol.Command {
	return With(&protocol.Command{Code: code, Version: protocol.CurrentVersion}, fields...)
}

// With sets fields of a request, given as key and value in turn.
func With(request *protocol.Command, fields ...string) *protocol.Command {
	for pair := range slices.Chunk(fields, 2) {
		request.Fields.Set(pair[0], pair[1])
	}
	return request
}

// WithBody sets the body of a request.
func WithBody[Body string | []byte](request *protocol.Command, body Body) *protocol.Command {
	request.Body = []byte(body)
	return request
}

// Lookup asks for a topic's route.
func Lookup(topic string) *protocol.Command { return Request(protocol.GetRoute, "topic", topic) }

// PutKV sets a key of the namespace "space".
func PutKV(key, value string) *protocol.Command {
	return Request(protocol.PutKVConfig, "namespace", "space", "key", key, "value", value)
}

// BrokerRequest is a request of Broker(name), with no body.
func BrokerRequest(code protocol.Code, name string) *protocol.Command {
	b := Broker(name)
	return Request(code, "clusterName", b.Cluster, "brokerName", b.Name, "brokerAddr", b.Address, "brokerId", "0")
}

// Registration registers Broker(name), with more topics if any are named.
func Registration(name string, moreTopics ...string) *protocol.Command {
	body := protocol.Registration{Topics: append(Broker(name).Topics, Topics(moreTopics...)...)}
	return WithBody(BrokerRequest(protocol.RegisterBroker, name), body.Encode())
}

// Topics returns topics of one queue.
func Topics(names ...string) (topics []protocol.TopicConfig) {
	for _, name := range names {
		topics = append(topics, protocol.TopicConfig{Name: name, ReadQueues: 1, WriteQueues: 1, Perm: protocol.PermRead | protocol.PermWrite})
	}
	return topics
}

// Names returns count different names.
func Names(count int) (names []string) {
	for i := range count {
		names = append(names, "topic-of-an-ordinary-length-"+strconv.Itoa(i))
	}
	return names
}

// BeAccepted matches a reply of success.
func BeAccepted() types.GomegaMatcher { return BeAnswered(protocol.Success, "") }

// BeAnswered matches a reply by its code and a part of its remark.
func BeAnswered(code protocol.Code, remark string) types.GomegaMatcher {
	type outcome struct {
		Code   protocol.Code
		Remark string
	}
	return WithTransform(func(reply *protocol.Command) outcome { return outcome{reply.Code, reply.Remark} },
		And(HaveField("Remark", ContainSubstring(remark)), HaveField("Code", code)))
}
