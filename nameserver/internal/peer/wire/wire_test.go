package wire

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/kv"
	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

func TestWire(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The wire between replicas")
}

var (
	now   = time.Unix(1000, 0)
	clock = stamp.NewClock(func() time.Time { return now })
	poll  = Poll{Asked: now.Add(-2 * time.Second), Received: now, Clock: clock}
)

func ago(seconds time.Duration) time.Time { return now.Add(-seconds * time.Second) }

func stampAgo(seconds time.Duration) stamp.Stamp { return clock.At(ago(seconds)) }

// golden returns a sample of a released format. The files never change: a new format gets new ones.
func golden(name string) []byte {
	text, err := os.ReadFile("testdata/" + name + ".json")
	if err != nil {
		panic(err)
	}
	return text
}

func sampleBulletin() *Bulletin {
	master := membership.Broker{
		Cluster: "east", Name: "a", Addr: "m:1", HAAddr: "m:2", Zone: "z", ActingMaster: true, Lease: 10 * time.Second,
		Version: protocol.DataVersion{Counter: 1, StateVersion: 2, Timestamp: 3}, FilterServers: []string{"f:1"},
	}
	other := func(addr string, id int64, lost membership.Reason) membership.Claim {
		c := membership.Claim{Broker: membership.Broker{Cluster: "east", Name: "a", ID: id, Addr: addr, Lease: time.Minute}}
		c.Registered, c.Seen, c.HeardAt, c.HeldAt = stampAgo(40), stampAgo(30), ago(30), ago(20)
		if lost != "" {
			c.Lost, c.Revoked = membership.Loss{At: stampAgo(20), Reason: lost}, stampAgo(29)
		}
		return c
	}
	deposed := other("old:1", 0, membership.Replaced)
	deposed.Deposed = membership.Deposal{StateVersion: 2, At: stampAgo(20)}
	held := membership.Claim{Broker: master, Registered: stampAgo(9), Seen: stampAgo(1), Refuted: stampAgo(5), HeardAt: ago(1), HeldAt: now}
	return &Bulletin{KVDigest: 9, Waited: 2 * time.Second, Bulletin: membership.Bulletin{
		Boot: "BOOT", Revision: 7, State: membership.Warm, Whole: true, HadBrokers: true, Stamp: stampAgo(0), Time: now,
		Statements: []membership.Statement{
			{Claim: held, Routed: true, Held: true},
			{Claim: deposed},
			{Claim: other("s:1", 1, ""), Routed: true},
			{Claim: other("s:2", 2, membership.Idle), Witnessed: true},
		},
		Groups: []membership.Group{{Name: "a", Digest: 11, Generation: 12, LastEdit: stampAgo(3)}},
	}}
}

var (
	reported = route.Queues{Read: 4, Write: 4, Perm: 6}
	wiped    = route.Queues{Read: 4, Write: 4, Perm: 4}
)

func sampleTopics() *membership.Topics {
	return &membership.Topics{
		Generation: 12,
		Edits: membership.Edits{
			Wiped: stampAgo(3), Restored: stampAgo(4), Deleted: map[string]stamp.Stamp{"Gone": stampAgo(5)}, Cleared: stampAgo(50), Last: stampAgo(3),
		},
		Batches: []membership.Batch{
			{Setting: route.Setting{Basis: route.Basis{Reported: reported, NamedAt: stampAgo(9), EditsEnded: stampAgo(10)}}, Names: []string{"T", "名"}},
			{Setting: route.Setting{Basis: route.Basis{Put: reported, PutAt: stampAgo(2)}}, Names: []string{"Put"}},
		},
		Mappings: map[string]membership.Mapping{"T": {Mapping: protocol.Mapping{Topic: "T", BrokerName: "a", QueueIDs: map[int32]int32{0: 1}}, At: stampAgo(9)}},
	}
}

var sampleWrites = []kv.Write{
	{Namespace: "N", OfNamespace: true, At: 1}, {Namespace: "N", Key: "k", Value: "v", At: 2}, {Namespace: "N", Key: "gone", Deleted: true, At: 3},
}

var _ = Describe("The latest format", func() {
	It("writes and reads a bulletin", func() {
		Expect(EncodeBulletin(sampleBulletin(), Latest)).To(MatchJSON(golden("bulletin-2")))
		Expect(DecodeBulletin(golden("bulletin-2"), poll)).To(Equal(sampleBulletin()))
	})

	It("writes and reads whom a starting replica waits for", func() {
		starting := &Bulletin{Waited: 2 * time.Second, Bulletin: membership.Bulletin{
			Boot: "BOOT", Revision: 1, State: membership.Starting, HadBrokers: true, Stamp: stampAgo(0), Time: now,
			Statements: []membership.Statement{}, Groups: []membership.Group{}, Awaited: []membership.Listing{
				{Cluster: "east", Name: "a", Addr: "m:1", Zone: "z", FilterServers: []string{"f:1"}, StateVersion: 2, Refuses: true},
			},
		}}
		Expect(EncodeBulletin(starting, Latest)).To(MatchJSON(golden("bulletin-2-starting")))
		Expect(DecodeBulletin(golden("bulletin-2-starting"), poll)).To(Equal(starting))
	})

	It("writes and reads topics", func() {
		Expect(EncodeTopics(sampleTopics(), Latest, now)).To(MatchJSON(golden("topics-2")))
		Expect(DecodeTopics(golden("topics-2"), sampleBulletin(), "a", clock, now)).To(Equal(sampleTopics()))
	})

	It("writes and reads a key-value config", func() {
		Expect(EncodeWrites(sampleWrites)).To(MatchJSON(golden("kv-2")))
		Expect(DecodeWrites(golden("kv-2"))).To(Equal(sampleWrites))
	})

	It("dates a bulletin that was long on its way by when it was asked for", func() {
		slow := poll
		slow.Received = now.Add(time.Second)
		Expect(DecodeBulletin(golden("bulletin-2"), slow)).To(Equal(sampleBulletin()))
	})

	It("reads what a later release adds", func() {
		later := strings.NewReplacer(`"format": 2`, `"format": 3, "drains": [{}]`, `"idle"`, `"evicted"`).Replace(string(golden("bulletin-2")))
		want := sampleBulletin()
		want.Statements[3].Lost.Reason = membership.Disconnected
		Expect(DecodeBulletin([]byte(later), poll)).To(Equal(want))
	})

	DescribeTable("refuses", func(from, to, cause string) {
		Expect(DecodeBulletin(bytes.Replace(golden("bulletin-2"), []byte(from), []byte(to), 1), poll)).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("a broker with no address", `"m:1"`, `""`, "impossible member"),
		Entry("a negative age", `"heardAge": `, `"heardAge": -`, "impossible member"),
		Entry("a stamp that would stop every clock", `"stamp": 1000000000000`, `"stamp": 9000000000000000000`, "impossible time"),
	)
})

var _ = Describe("The first format", func() {
	It("is sent only routed brokers, and departures whose reason it knows", func() {
		b := sampleBulletin()
		b.Statements[0].RegisteredHere, b.Statements[0].HeardHere, b.Statements[2].HeardHere = ago(8), ago(1), ago(35)
		b.Groups[0].Zone, b.Groups[0].ActingMaster, b.Groups[0].Topics, b.Groups[0].ChangedAt = "z", true, 3, ago(2)
		Expect(EncodeBulletin(b, First)).To(MatchJSON(golden("bulletin-1")))
	})

	It("is told that a replica is cold if its table is not fit to copy", func() {
		b := sampleBulletin()
		b.Whole = false
		Expect(EncodeBulletin(b, First)).To(ContainSubstring(`"state":"cold"`))
	})

	It("is sent topics as clients see them", func() {
		t := sampleTopics()
		t.Batches[0].Setting.Queues, t.Batches[1].Setting.Queues, t.ChangedAt, t.Version.Counter = wiped, reported, ago(2), 1
		Expect(EncodeTopics(t, First, now)).To(MatchJSON(golden("topics-1")))
	})

	DescribeTable("lends a broker that it has itself borrowed", func(catchingUp bool) {
		poll := poll
		poll.CatchingUp = catchingUp
		b, err := DecodeBulletin(golden("bulletin-1"), poll)
		Expect(err).NotTo(HaveOccurred())
		Expect(b.Statements).To(HaveExactElements(
			And(HaveField("Addr", "m:1"), HaveField("Held", true), HaveField("Aside", false), HaveField("Registered", stampAgo(8))),
			And(HaveField("Addr", "s:1"), HaveField("Aside", !catchingUp)),
			And(HaveField("Addr", "s:2"), HaveField("Aside", true), HaveField("Lost", membership.Loss{At: stampAgo(20), Reason: membership.Expired})),
		))
	},
		Entry("to a replica that is copying it", true),
		Entry("to no other", false),
	)

	It("is not taken for whole when it is empty", func() {
		Expect(DecodeBulletin([]byte(`{"boot":"B","state":"warm","hadBrokers":true}`), poll)).To(HaveField("Whole", false))
	})

	It("has topics that replace all earlier ones, with their edits", func() {
		b, err := DecodeBulletin(golden("bulletin-1"), poll)
		Expect(err).NotTo(HaveOccurred())
		t, err := DecodeTopics(golden("topics-1"), b, "a", clock, now)
		Expect(err).NotTo(HaveOccurred())
		at := stampAgo(2) + 1
		Expect(t.Edits.Cleared).To(Equal(at - 1))
		Expect(t.Batches).To(HaveExactElements(
			HaveField("Setting.Basis", route.Basis{Reported: reported, NamedAt: at, Put: wiped, PutAt: at}),
			HaveField("Setting.Basis", route.Basis{Put: reported, PutAt: at}),
		))
	})
})
