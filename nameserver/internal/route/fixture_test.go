package route

import (
	"errors"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

const (
	lease = 120 * time.Second
	grace = 35 * time.Second
)

// fixture is a table on a fake clock, and what it has announced.
type fixture struct {
	*Table
	now       time.Time
	left      []string
	notices   []Notice
	abandoned []ConnID
	stranded  bool
	onLeft    func()
}

func newFixture() *fixture {
	f := &fixture{now: time.Unix(1e9, 0), onLeft: func() {}}
	f.Table = New(Options{Now: func() time.Time { return f.now }, Listener: f, Grace: grace, MaxBrokers: 10, MaxTopics: 20, HasPeers: true})
	return f
}

func (f *fixture) Joined(Broker, bool)         {}
func (f *fixture) LeaderChanged(notice Notice) { f.notices = append(f.notices, notice) }
func (f *fixture) Abandoned(conn ConnID)       { f.abandoned = append(f.abandoned, conn) }
func (f *fixture) Stranded()                   { f.stranded = true }

func (f *fixture) Left(b Broker, why Reason) {
	f.left = append(f.left, b.Addr+" "+string(why))
	f.onLeft()
}

func (f *fixture) wait(d time.Duration) {
	f.now = f.now.Add(d)
	f.Sweep()
}

// registration comes from a 5.x broker, on a connection that goes with its address.
func registration(name string, id int64, addr string, topics ...string) *Registration {
	r := &Registration{
		Broker: Broker{Cluster: "c", Name: name, ID: id, Addr: addr, HAAddr: "ha-" + addr, Lease: lease},
		Conn:   ConnID(xxhash.Sum64String(addr)), MayLead: true,
	}
	for _, topic := range topics {
		r.Topics = append(r.Topics, Topic{[]byte(topic), Queues{Read: 4, Write: 4, Perm: 6}})
	}
	r.Fingerprint = fingerprintOf(r.Topics)
	return r
}

func fingerprintOf(topics []Topic) Fingerprint {
	return Fingerprint{Size: 1, Hash: xxhash.Sum64String(fmt.Sprint(topics)), Count: len(topics)}
}

// try leaves a known table undecoded at first, as the server does.
func (f *fixture) try(r *Registration) (Master, error) {
	r.Received = f.now
	if f.LastFingerprint(r.Cluster, r.Addr) == r.Fingerprint {
		undecoded := *r
		undecoded.Topics, undecoded.Undecoded = nil, true
		if master, err := f.Register(&undecoded); !errors.Is(err, ErrTopicsNeeded) {
			return master, err
		}
	}
	return f.Register(r)
}

func (f *fixture) register(r *Registration) *Registration {
	GinkgoHelper()
	Expect(f.try(r)).Error().NotTo(HaveOccurred())
	return r
}

func (f *fixture) asksAgain(r *Registration) bool {
	_, changed := f.CompareVersion(r.Cluster, r.Addr, r.Version)
	return changed
}

func (f *fixture) ask(query Query) protocol.Route {
	GinkgoHelper()
	body, found := f.AppendRoute(nil, &query)
	if !found {
		return protocol.Route{}
	}
	route, err := protocol.DecodeRoute(body)
	Expect(err).NotTo(HaveOccurred())
	return route
}

// addresses are those of the first group that holds a topic.
func (f *fixture) addresses(topic string) map[int64]string {
	for _, group := range f.ask(Query{Topic: []byte(topic)}).Brokers {
		return group.Addresses
	}
	return nil
}

func (f *fixture) perm(topic string) protocol.Perm {
	return f.ask(Query{Topic: []byte(topic)}).Queues[0].Perm
}

// follow takes in all that another table has to tell.
func (f *fixture) follow(lender *fixture) {
	GinkgoHelper()
	lender.now = f.now
	for _, want := range f.Follow("lender", new(lender.Feed())) {
		topics, _ := lender.LendTopics(want.Group)
		Expect(f.Adopt(want, &topics)).To(BeTrue())
	}
}
