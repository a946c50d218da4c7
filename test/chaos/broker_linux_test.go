package chaos_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

const cluster = "east"

// broker stands in for a stock one: it writes to every replica, and never minds what they reply.
type broker struct {
	w       *world
	group   *group
	address string
	seat    *seat
	links   []*link
	// quiet ends its timers, and end its connections too.
	quiet, end context.CancelFunc
}

func (w *world) startBroker(g *group, id int64, address string) {
	b := &broker{w: w, group: g, address: address}
	w.record(func() { w.seatBroker(b, id) })
	w.tell("start broker", "%s", b.seat)
	life, end := context.WithCancel(w.ctx)
	timers, quiet := context.WithCancel(life)
	b.quiet, b.end = quiet, end
	for _, r := range replicas {
		b.links = append(b.links, newLink(life, b, r))
	}
	b.register()
	w.every(timers, period, func() { b.register() })
	if g.acting {
		w.every(timers, heartbeat, b.beat)
	}
}

func (w *world) seatBroker(b *broker, id int64) {
	b.seat = &seat{group: b.group.name, id: id, address: b.address, lease: b.group.lease(), span: span{w.now(), never}}
	b.group.members[id] = b
	w.seats = append(w.seats, b.seat)
	w.changed[b.group.name] = append(w.changed[b.group.name], w.now())
}

// die closes a broker's connections, as the end of its process does.
func (w *world) die(b *broker) {
	w.tell("broker dies", "%s", b.seat)
	w.unseat(b)
	b.end()
}

// shutDown unregisters first. The story goes on meanwhile.
func (w *world) shutDown(b *broker) {
	w.tell("broker stops", "%s", b.seat)
	w.unseat(b)
	var sending sync.WaitGroup
	for _, l := range b.links {
		sending.Add(1)
		l.send(b.request(protocol.UnregisterBroker), func(error) { sending.Done() })
	}
	w.background.Go(func() {
		sending.Wait()
		b.end()
	})
}

func (w *world) unseat(b *broker) {
	b.quiet()
	w.record(func() {
		b.seat.to = w.now()
		delete(b.group.members, b.seat.id)
	})
}

// register sends the named topics, or else all.
func (b *broker) register(only ...string) {
	b.w.record(func() {
		if b.seat.to != never {
			return
		}
		body, names := protocol.Registration{DataVersion: b.version()}, only
		if only == nil {
			names = b.group.topics
		}
		if b.seat.id == 0 {
			body.FilterServers = b.group.filterServers
		}
		for _, name := range names {
			body.Topics = append(body.Topics, protocol.TopicConfig{Name: name, ReadQueues: 4, WriteQueues: 4, Perm: protocol.PermRead | protocol.PermWrite})
		}
		command := b.request(protocol.RegisterBroker, "haServerAddr", b.address, "compressed", "false",
			"enableActingMaster", fmt.Sprint(b.group.acting), "heartbeatTimeoutMillis", fmt.Sprint(b.group.lease().Milliseconds()))
		command.Body = body.Encode()
		command.Fields.Set("bodyCrc32", fmt.Sprint(protocol.Checksum(command.Body)))
		for _, l := range b.links {
			sent := &registration{replica: l.to, full: only == nil, span: span{b.w.now(), never}}
			b.seat.registrations = append(b.seat.registrations, sent)
			l.send(command, func(err error) {
				b.w.record(func() { sent.to, sent.accepted = b.w.now(), err == nil })
			})
		}
	})
}

// awaitRegistration returns just after a broker's next registration, so that a story can time a fault against its period.
func (w *world) awaitRegistration(b *broker, at ...host) {
	since := w.now()
	w.Eventually(func() (takers []host) {
		w.record(func() {
			for _, sent := range b.seat.registrations {
				if sent.from > since && sent.accepted {
					takers = append(takers, sent.replica)
				}
			}
		})
		return takers
	}).WithPolling(10 * time.Millisecond).Should(ContainElements(at))
}

func (b *broker) version() protocol.DataVersion {
	version := b.group.version
	if b.group.ownVersions {
		version.Timestamp += b.seat.id
	}
	return version
}

func (b *broker) beat() {
	var command *protocol.Command
	b.w.record(func() {
		command = b.request(protocol.QueryDataVersion)
		command.Body, _ = json.Marshal(b.version()) // three integers always encode
	})
	command.Flag = protocol.FlagOneWay
	for _, l := range b.links {
		l.sendOneWay(command)
	}
}

func (b *broker) request(code protocol.Code, more ...string) *protocol.Command {
	return request(code, append(more, "clusterName", cluster, "brokerName", b.group.name, "brokerAddr", b.address, "brokerId", fmt.Sprint(b.seat.id))...)
}

// request takes its fields as key and value in turn.
func request(code protocol.Code, fields ...string) *protocol.Command {
	command := &protocol.Command{Code: code}
	for pair := range slices.Chunk(fields, 2) {
		command.Fields.Set(pair[0], pair[1])
	}
	return command
}
