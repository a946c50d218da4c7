package registration

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

var limits = Limits{InflatedBytes: 1 << 20, Nesting: 32, NameBytes: 100, Topics: 100_000}

func open(body []byte, version protocol.Version) (Source, error) {
	return Open(&protocol.Command{Version: version, Body: body}, limits)
}

func decodeAs(body []byte, version protocol.Version) (Body, error) {
	source, err := open(body, version)
	if err != nil {
		return Body{}, err
	}
	return source.Decode(nil, func() {})
}

func decode(body []byte) (Body, error) { return decodeAs(body, protocol.CurrentVersion) }

func deflate(data []byte) []byte {
	var body bytes.Buffer
	deflater := zlib.NewWriter(&body)
	_, _ = deflater.Write(data)
	deflater.Close()
	return body.Bytes()
}

func counted(item string) string { return "\x00\x00\x00" + string([]byte{byte(len(item))}) + item }

func wrapped(table string) []byte {
	return []byte(`{"topicConfigSerializeWrapper":{"topicConfigTable":` + table + `}}`)
}

func randomRegistration(random *rand.Rand) protocol.Registration {
	r := protocol.Registration{
		DataVersion:        protocol.DataVersion{Counter: random.Int64N(1000), StateVersion: random.Int64N(3), Timestamp: random.Int64()},
		MappingDataVersion: protocol.DataVersion{Timestamp: random.Int64N(1000)},
	}
	for i := range random.IntN(8) {
		name := fmt.Sprint([]string{"t", "%RETRY%g", "订单", `q"\`}[random.IntN(4)], i)
		r.Topics = append(r.Topics, protocol.TopicConfig{
			Name: name, ReadQueues: 8 << random.IntN(2), WriteQueues: 8, Perm: protocol.Perm(6 + random.IntN(2)),
		})
		if random.IntN(8) == 0 {
			r.Mappings = append(r.Mappings, protocol.Mapping{BrokerName: "a", QueueIDs: map[int32]int32{1: 0}, Topic: name})
			r.FilterServers = append(r.FilterServers, name+":1")
		}
	}
	return r
}

var _ = DescribeTable("In seeded registrations, all is read, and a table is recognised only while it is unchanged",
	func(encode func(*protocol.Registration) []byte) {
		for seed := range uint64(200) {
			sent := randomRegistration(rand.New(rand.NewPCG(seed, 0)))
			body, err := decode(encode(&sent))
			Expect(err).NotTo(HaveOccurred())
			Expect(body.Version).To(Equal(sent.DataVersion))
			Expect(body.FilterServers).To(Equal(sent.FilterServers))
			Expect(body.Mappings).To(ConsistOf(sent.Mappings))
			Expect(body.Topics).To(HaveLen(len(sent.Topics)))
			for i, t := range sent.Topics {
				Expect(body.Topics[i]).To(Equal(route.Topic{Name: []byte(t.Name), Queues: route.Queues{Read: t.ReadQueues, Write: 8, Perm: t.Perm}}))
			}

			recognise := func() (Body, bool) {
				source, err := open(encode(&sent), protocol.CurrentVersion)
				Expect(err).NotTo(HaveOccurred())
				return source.Recognise(body.Fingerprint)
			}
			sent.MappingDataVersion.Timestamp += 1e6
			sent.DataVersion.Counter += 1e6
			want := body
			want.Version, want.Topics, want.Undecoded = sent.DataVersion, nil, true
			again, known := recognise()
			Expect(known).To(BeTrue())
			Expect(again).To(Equal(want))

			if seed%2 == 0 && len(sent.Topics) > 0 {
				sent.Topics[len(sent.Topics)/2].WriteQueues++
			} else {
				sent.Topics = append(sent.Topics, protocol.TopicConfig{Name: "new"})
			}
			_, known = recognise()
			Expect(known).To(BeFalse(), "seed %d", seed)
		}
	},
	Entry("plain", (*protocol.Registration).Encode),
	Entry("compressed, though not flagged so", (*protocol.Registration).EncodeCompressed),
)

var _ = DescribeTable("The bodies of other releases and writers are read",
	func(body []byte, version protocol.Version, want route.Queues) {
		Expect(decodeAs(body, version)).To(HaveField("Topics", []route.Topic{{Name: []byte("T"), Queues: want}}))
	},
	Entry("Java's defaults, and the name inside", wrapped(`{"key":{"topicName":"T"}}`), protocol.V4_9_4, route.Queues{Read: 16, Write: 16, Perm: 6}),
	Entry("references and quoted numbers", wrapped(`{T:{attributes:{"$ref":"$.x"},topicName:'T',perm:"4",topicSysFlag:2}}`),
		protocol.V4_9_4, route.Queues{Read: 16, Write: 16, Perm: 4, SysFlag: 2}),
	Entry("no wrapper", []byte(`{"topicConfigTable":{"T":{"topicName":"T"}}}`), protocol.V3_0_11-1, route.Queues{Read: 16, Write: 16, Perm: 6}),
	Entry("compressed by 4.9, with no mappings", deflate([]byte(counted("{}")+"\x00\x00\x00\x01"+counted("T 1 2 6 SINGLE_TAG")+counted("[]"))),
		protocol.V4_9_4, route.Queues{Read: 1, Write: 2, Perm: 6}),
	Entry("compressed with attributes that hold spaces",
		deflate([]byte(counted("{}")+"\x00\x00\x00\x01"+counted(`T 1 2 6 SINGLE_TAG {"a":"b c"}`)+counted("[]")+"\x00\x00\x00\x00")),
		protocol.V5_0_0, route.Queues{Read: 1, Write: 2, Perm: 6}),
)

var _ = DescribeTable("A bad body is refused, with the cause",
	func(body []byte, cause string) { Expect(decode(body)).Error().To(MatchError(ContainSubstring(cause))) },
	Entry("cut short", wrapped(`{"T":{"topicName":"T"}}`)[:60], "found the end"),
	Entry("a topic without a name", wrapped(`{"T":{}}`), "has no name"),
	Entry("a long name", wrapped(`{"T":{"topicName":"`+strings.Repeat("x", 101)+`"}}`), ErrNameTooLong.Error()),
	Entry("deep nesting", wrapped(`{"T":{"attributes":`+strings.Repeat("[", 1000)), laxjson.ErrTooDeep.Error()),
	Entry("too much once inflated", deflate(make([]byte, 1<<20+1)), ErrInflatedTooLarge.Error()),
	Entry("broken zlib", []byte("x\x9cnonsense"), "bad compressed body"),
	Entry("a count that lies", deflate([]byte(counted("{}")+"\x7f\xff\xff\xff")), "runs past the end"),
)
