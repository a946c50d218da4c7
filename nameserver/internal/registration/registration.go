// Package registration decodes the body of a broker's registration.
//
// Nearly every body repeats the topic table of the one before, though never byte for byte:
// 5.x brokers restamp a version in front of it. So the table alone is fingerprinted, and a
// known one is stepped over without being decoded.
package registration

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

// Limits that a body can break.
var (
	ErrInflatedTooLarge = errors.New("the body inflates past maxInflatedBytes")
	ErrNameTooLong      = errors.New("a name is longer than maxNameBytes")
)

var errUnknownTable = errors.New("not the known topic table")

// Limits bound what a body may hold.
type Limits struct{ InflatedBytes, Nesting, NameBytes, Topics int }

// Body is what a registration says. Topic names share memory with the bytes it was read from.
type Body struct {
	Version       protocol.DataVersion
	FilterServers []string
	route.TopicTable
}

// Source is a body that is ready to be read.
type Source struct {
	data    []byte
	packed  bool // the layout of a compressed body, not JSON
	answer  bool // a broker's reply, not its request
	version protocol.Version
	limits  Limits
}

// IsCompressed recognises zlib, since 5.x brokers compress a body and yet flag it as plain.
func IsCompressed(request *protocol.Command) bool {
	return len(request.Body) > 0 && (request.Fields.Bool("compressed") || request.Body[0] == zlibFirstByte)
}

// Open inflates a request's body, if it needs it.
func Open(request *protocol.Command, limits Limits) (source Source, err error) {
	source = Source{data: request.Body, packed: IsCompressed(request), version: request.Version, limits: limits}
	if source.packed {
		source.data, err = inflate(request.Body, limits.InflatedBytes)
	}
	return source, err
}

// OpenAnswer is for a broker's reply to GET_ALL_TOPIC_CONFIG, which has the topics as the broker stores them.
func OpenAnswer(body []byte, limits Limits) Source {
	return Source{data: body, answer: true, limits: limits}
}

// Recognise reads all but the topics, if they are the table with the known fingerprint.
func (s Source) Recognise(known route.Fingerprint) (Body, bool) {
	if known.Size == 0 {
		return Body{}, false
	}
	d := decoder{Source: s, known: known}
	err := d.decode()
	return d.body, err == nil
}

// Decode reads everything, and appends the topics to reuse. It calls pause every so often,
// so that a long table need not hog the processor.
func (s Source) Decode(reuse []route.Topic, pause func()) (Body, error) {
	d := decoder{Source: s, pause: pause}
	d.body.Topics = reuse[:0]
	if err := d.decode(); err != nil {
		return Body{}, fmt.Errorf("bad registration body: %w", err)
	}
	return d.body, nil
}

type decoder struct {
	Source
	known route.Fingerprint // set to recognise, and unset to decode
	pause func()
	body  Body
}

func (d *decoder) decode() error {
	switch {
	case d.packed:
		return d.decodePacked()
	case len(d.data) == 0:
		return nil
	}
	r := laxjson.NewReader(d.data, d.limits.Nesting)
	if d.answer || d.version < protocol.V3_0_11 {
		d.readWrapper(r)
	} else {
		d.readBody(r)
	}
	return r.End()
}

// seed is new at every start, so that no two tables collide for good. A table is compared only with its own broker's last.
var seed = rand.Uint64()

// recognise reports whether the known table is at the start of rest. A table marks its own
// end, so bytes that match are the whole of it.
func (d *decoder) recognise(rest []byte) bool {
	if len(rest) < d.known.Size || xxh3.HashSeed(rest[:d.known.Size], seed) != d.known.Hash {
		return false
	}
	d.body.Fingerprint, d.body.Undecoded = d.known, true
	return true
}

func (d *decoder) fingerprint(table []byte) {
	d.body.Fingerprint = route.Fingerprint{Size: len(table), Hash: xxh3.HashSeed(table, seed), Count: len(d.body.Topics)}
}

const topicsBetweenPauses = 512

func (d *decoder) addTopic(topic route.Topic) error {
	if len(topic.Name) == 0 {
		return errors.New("a topic has no name")
	}
	if d.body.Topics = append(d.body.Topics, topic); len(d.body.Topics)%topicsBetweenPauses == 0 {
		d.pause()
	}
	return cmp.Or(d.checkCount(len(d.body.Topics)), d.checkName(len(topic.Name)))
}

func (d *decoder) addMapping(topic string, mapping protocol.Mapping) error {
	if d.body.Mappings == nil {
		d.body.Mappings = map[string]protocol.Mapping{}
	}
	d.body.Mappings[topic] = mapping
	longest := max(len(topic), len(mapping.Topic), len(mapping.BrokerName), len(mapping.Scope))
	return cmp.Or(d.checkCount(len(d.body.Mappings)), d.checkName(longest))
}

// maxFilterServers is far above the handful that a broker runs. Every route repeats the list.
const maxFilterServers = 1024

func (d *decoder) readFilterServers(r *laxjson.Reader) {
	for range r.Array() {
		server := r.Text()
		d.body.FilterServers = append(d.body.FilterServers, server)
		if len(d.body.FilterServers) > maxFilterServers {
			r.Fail(fmt.Errorf("more than %d filter servers", maxFilterServers))
		}
		r.Check(d.checkName(len(server)))
	}
}

// checkCount stops a table that could never fit before it has all been decoded.
func (d *decoder) checkCount(topics int) error {
	if topics > d.limits.Topics {
		return fmt.Errorf("%w: maxTopics is %d", route.ErrTooManyTopics, d.limits.Topics)
	}
	return nil
}

func (d *decoder) checkName(size int) error {
	if size > d.limits.NameBytes {
		return fmt.Errorf("%w (%d)", ErrNameTooLong, d.limits.NameBytes)
	}
	return nil
}
