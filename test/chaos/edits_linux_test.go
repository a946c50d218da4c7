package chaos_test

import (
	"os"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// missedByR0 makes an edit while r0 is cut off, and returns when the cut has healed.
func (w *world) missedByR0(edit func(at ...host)) {
	heal := w.cut(around(r0)...)
	edit(r1, r2)
	w.hold(returnTime)
	heal()
}

// addPatientGroup adds brokers that sit out a short cut on the same connection, as stock ones do.
func (w *world) addPatientGroup() *group {
	w.timeout = patience
	return w.addGroup(group{name: "a"}, 2)
}

// expectThroughRoll wants an answer everywhere soon after a cut, and no other during a rolling restart.
func (w *world) expectThroughRoll(q question, want OmegaMatcher) {
	w.everywhere(returnTime, q, want)
	w.awaitDelivery()
	w.everywhere(returnTime, q, want)
	since := w.now()
	w.roll(r1, r2, r0)
	w.hold(period + margin)
	for _, r := range replicas {
		w.Expect(w.answersSince(since, r, q)).To(HaveEach(want))
	}
}

var _ = Describe("An edit", func() {
	wiped, restored := ContainSubstring("a="+readOnly), ContainSubstring("a="+writable)

	story("that wipes reaches a replica that was cut off, and outlasts a rolling restart", func(w *world) {
		a := w.addPatientGroup()
		w.missedByR0(func(at ...host) { w.wipe(a, at...) })
		w.expectThroughRoll(route, wiped)
	})

	story("that restores reaches a replica that was cut off, and outlasts a rolling restart", func(w *world) {
		a := w.addPatientGroup()
		w.wipe(a, replicas...)
		w.missedByR0(func(at ...host) { w.restore(a, at...) })
		w.expectThroughRoll(route, restored)
	})

	story("that deletes a topic reaches a replica that was cut off, and outlasts a rolling restart", func(w *world) {
		a := w.addPatientGroup()
		w.createTopic(a, "doomed")
		w.everywhere(inTouchTime, topics, Equal(w.liveTopics()))
		w.missedByR0(func(at ...host) { w.deleteTopic(a, "doomed", at...) })
		w.expectThroughRoll(topics, Equal(w.liveTopics()))
	})

	story("that deletes a topic reaches a replica that was cut off but missed no registration", func(w *world) {
		a := w.addPatientGroup()
		w.createTopic(a, "doomed")
		w.awaitRegistration(a.members[0], replicas...)
		heal := w.cut(around(r0)...)
		w.deleteTopic(a, "doomed", r1, r2)
		w.hold(period / 2)
		heal()
		w.expectThroughRoll(topics, Equal(w.liveTopics()))
	})

	story("that is sent to one replica soon holds on all", func(w *world) {
		a := w.addGroup(group{name: "a"}, 2)
		w.wipe(a, r0)
		w.everywhere(inTouchTime, route, wiped)
		w.restore(a, r1)
		w.everywhere(inTouchTime, route, restored)
		w.createTopic(a, "doomed")
		w.everywhere(inTouchTime, topics, Equal(w.liveTopics()))
		w.deleteTopic(a, "doomed", r2)
		w.everywhere(inTouchTime, topics, Equal(w.liveTopics()))
		w.put("key", "value", r0)
		w.everywhere(inTouchTime, values, Equal("key=value"))
		w.remove("key", r1)
		w.everywhere(inTouchTime, values, BeEmpty())
	})

	for slave, ownVersions := range map[string]bool{"the master's data version": false, "a data version of its own": true} {
		story("that wipes outlasts the master, and ends when it is back, if the slave has "+slave, func(w *world) {
			a := w.addGroup(group{name: "a", ownVersions: ownVersions}, 2)
			w.wipe(a, replicas...)
			since, master := w.now(), a.members[0]
			// Replicas then have time to compare notes before the slave speaks for the group.
			w.awaitRegistration(a.members[1], replicas...)
			w.hold(period / 2)
			w.shutDown(master)
			w.everywhere(inTouchTime, members, Equal(w.liveMembers()))
			w.hold(3 * period)
			for _, r := range replicas {
				w.Expect(w.answersSince(since, r, route)).To(HaveEach(wiped))
			}
			w.startBroker(a, 0, master.address)
			w.everywhere(inTouchTime, route, restored)
		})
	}
})

var _ = Describe("Key-value files", func() {
	const agreeing = "\nnamesrv_disagreeing_peers 0\n"
	metrics := func(w *world, r host) func() (string, error) {
		return func() (string, error) {
			_, page, err := w.get(r, "/metrics")
			return page, err
		}
	}

	story("get the writes that one replica missed, and then count as agreeing", func(w *world) {
		w.addGroup(group{name: "a"}, 1)
		w.put("old", "value", replicas...)
		w.missedByR0(func(at ...host) {
			w.put("new", "value", at...)
			w.remove("old", at...)
		})
		w.expectThroughRoll(values, Equal("new=value"))
		for _, r := range replicas {
			w.within(returnTime, metrics(w, r), ContainSubstring(agreeing))
		}
	})

	story("that were made to differ by hand come to agree, or else show in a metric", func(w *world) {
		w.addGroup(group{name: "a"}, 1)
		w.put("key", "value", replicas...)
		w.kill(r0, syscall.SIGTERM)
		w.Expect(os.WriteFile(w.kvFile(r0), []byte(`{"configTable":{"space":{"key":"value","more":"value"}}}`), 0o600)).To(Succeed())
		w.start(r0)
		w.hold(returnTime)
		w.within(0, func() (string, error) {
			page, err := metrics(w, r1)()
			if agrees, _ := ContainSubstring(agreeing).Match(page); err != nil || !agrees {
				return "", err
			}
			return w.differences(values)()
		}, BeEmpty())
	})
})
