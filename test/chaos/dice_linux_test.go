package chaos_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"
)

// dice choose a story. They count time by the plan rather than the clock, so that a seed always gives the same steps.
type dice struct {
	*world
	*rand.Rand
	all     []*group
	planned time.Duration
	repairs []repair
	names   int
}

type repair struct {
	due time.Duration
	do  func()
}

func pick[Item host | *group | string | time.Duration | []way | func()](d *dice, items ...Item) Item {
	return items[d.IntN(len(items))]
}

func (d *dice) play(length time.Duration) {
	// Some stories have one fault at a time, where the model is sharpest, and some have three.
	atOnce := 1 + d.IntN(3)
	for d.planned < length {
		d.advance(d.planned + time.Duration(100+d.IntN(2400))*time.Millisecond)
		if len(d.repairs) < atOnce && d.IntN(3) == 0 {
			pick(d, d.killSome, d.pauseOne, d.cutSome, d.cutSome)()
		} else {
			pick(d, d.changeBroker, d.changeTopics, d.changePermission, d.changeValue)()
		}
	}
	for len(d.repairs) > 0 {
		d.advance(d.repairs[0].due)
	}
}

func (d *dice) advance(to time.Duration) {
	for len(d.repairs) > 0 && d.repairs[0].due <= to {
		next := d.repairs[0]
		d.repairs = d.repairs[1:]
		d.hold(next.due - d.planned)
		d.planned = next.due
		next.do()
	}
	d.hold(to - d.planned)
	d.planned = to
}

// later plans a repair: before anyone notices, after a request's timeout, or after a whole lease.
func (d *dice) later(do func()) {
	length := pick(d, 0, time.Second, period, 2*period, grace, lease+period) + time.Duration(d.IntN(2000))*time.Millisecond
	d.repairs = append(d.repairs, repair{d.planned + length, do})
	slices.SortStableFunc(d.repairs, func(a, b repair) int { return cmp.Compare(a.due, b.due) })
}

// some returns one replica that is awake or, once in so many times, all.
func (d *dice) some(times int) []host {
	awake := d.awake()
	if len(awake) == 0 || d.IntN(times) == 0 {
		return awake
	}
	return []host{pick(d, awake...)}
}

func (d *dice) killSome() {
	for _, r := range d.some(8) {
		d.kill(r, []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM}[d.IntN(2)])
		if d.IntN(2) == 0 {
			d.start(r)
		} else {
			d.later(func() { d.start(r) })
		}
	}
}

func (d *dice) pauseOne() {
	if awake := d.awake(); len(awake) > 0 {
		d.later(d.pause(pick(d, awake...)))
	}
}

func (d *dice) cutSome() {
	r := pick(d, replicas...)
	ways := pick(d, around(r), around(r), between(r, brokers), between(r, r.peers()...), between(r, pick(d, r.peers()...)), between(brokers, replicas...))
	if d.IntN(3) == 0 {
		inward := d.IntN(2) == 0
		hub := ways[0].from
		ways = slices.DeleteFunc(ways, func(w way) bool { return (w.to == hub) != inward })
		d.record(func() { d.counts["did: cut, one way only"]++ })
	}
	d.later(d.cut(ways...))
}

func (d *dice) changeBroker() {
	g, id := pick(d, d.all...), d.Int64N(2)
	b := g.members[id]
	if b == nil {
		d.startBroker(g, id, g.newAddress())
		return
	}
	changes := []func(){
		func() { d.die(b) },
		func() { d.shutDown(b) },
		func() { d.move(g, id) },
		func() { d.die(b); d.startBroker(g, id, b.address) },
	}
	if len(g.members) == 2 {
		changes = append(changes, func() { d.swapRoles(g) }, func() { d.swapRoles(g) })
	}
	pick(d, changes...)()
}

func (d *dice) changeTopics() {
	const permanent = 2
	switch g := pick(d, d.all...); {
	case g.members[0] == nil:
		d.startBroker(g, 0, g.newAddress())
	case len(g.topics) > permanent && d.IntN(3) > 0:
		d.deleteTopic(g, pick(d, g.topics[permanent:]...), d.some(2)...)
	default:
		d.createTopic(g, d.newName("topic"))
	}
}

func (d *dice) changePermission() {
	if g, at := pick(d, d.all...), d.some(2); d.IntN(3) > 0 {
		d.wipe(g, at...)
	} else {
		d.restore(g, at...)
	}
}

func (d *dice) changeValue() {
	if key, at := pick(d, "key1", "key2"), d.some(2); d.IntN(4) > 0 {
		d.put(key, d.newName("value"), at...)
	} else {
		d.remove(key, at...)
	}
}

func (d *dice) newName(prefix string) string {
	d.names++
	return fmt.Sprint(prefix, d.names)
}
