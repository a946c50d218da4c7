package chaos_test

import (
	"fmt"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A replica", func() {
	story("that hears nobody hangs up and is unready, and answers again once it reaches a peer", func(w *world) {
		w.addGroup(group{name: "a"}, 2)
		whole, since := w.liveMembers(), w.now()
		w.cut(between(r0, brokers)...)
		heal := w.cut(between(r0, r1, r2)...)
		w.hold(lease + margin)
		w.Expect(w.answersSince(since, r0, members)).To(HaveEach(whole))
		w.within(0, w.asking(r0, readiness), Equal(unready))
		w.Expect(w.asking(r0, route)()).Error().To(HaveOccurred())

		heal()
		w.within(inTouchTime, w.asking(r0, members), Equal(whole))
		w.within(0, w.asking(r0, readiness), Equal(ready))
	})

	story("that only ever borrowed stays cold while cut off, and lends no empty table", func(w *world) {
		w.cut(between(brokers, r0)...)
		w.addGroup(group{name: "b", acting: true}, 2)
		whole, since := w.liveMembers(), w.now()
		heal := w.cut(between(r0, r1)...)
		w.cut(between(r0, r2)...)
		w.hold(2*grace + noticeCut)
		w.Expect(w.answersSince(since, r0, members)).To(HaveEach(whole))
		w.within(0, w.asking(r0, readiness), Equal(unready))

		w.kill(r1, syscall.SIGKILL)
		w.cut(between(r1, r2)...)
		heal()
		w.start(r1)
		w.within(grace, w.asking(r1, members), Equal(whole))
		w.Expect(w.answersSince(since, r1, members)).To(HaveEach(whole))
	})

	story("that was paused for longer than a lease omits nothing when it wakes", func(w *world) {
		a := w.addGroup(group{name: "a"}, 2)
		w.addGroup(group{name: "b", acting: true}, 2)
		whole, since := w.liveMembers(), w.now()
		// What a waking replica reads first is a race, so each has a turn.
		for _, r := range replicas {
			resume := w.pause(r)
			w.hold(lease - period/2)
			// It wakes when the brokers have given up on one connection, and not yet made the next.
			w.awaitRegistration(a.members[0], r.peers()...)
			w.hold((requestTimeout + period) / 2)
			resume()
			// The window is short, so ask faster than the steady lookups do.
			w.Consistently(func() string {
				if got, err := w.asking(r, members)(); err == nil {
					return got
				}
				return whole
			}, period, 5*time.Millisecond).Should(Equal(whole))
			w.within(0, w.asking(r, members), Equal(whole))
			w.Expect(w.answersSince(since, r, members)).To(HaveEach(whole))
		}
	})

	story("that was paused just long enough for brokers and its own polls to give up omits nothing", func(w *world) {
		w.timeout = time.Second
		a := w.addGroup(group{name: "a"}, 2)
		w.addGroup(group{name: "b", acting: true}, 2)
		whole, since := w.liveMembers(), w.now()
		for _, r := range replicas {
			w.awaitRegistration(a.members[0], replicas...)
			resume := w.pause(r)
			a.members[0].register()
			w.hold(2600 * time.Millisecond) // short of the 3 s that turn it cold
			resume()
			w.hold(period)
			w.Expect(w.answersSince(since, r, members)).To(HaveEach(whole))
		}
	})

	story("keeps a master that moved, when the old one's registration and close arrive late", func(w *world) {
		a := w.addGroup(group{name: "a"}, 2)
		heal := w.cut(between(r0, brokers)...)
		a.members[0].register()
		w.hold(period / 2)
		w.move(a, 0)
		w.hold(period * 2 / 3) // TCP tries again after 3 s, and then not until 6 s
		heal()
		w.within(inTouchTime, w.asking(r0, members), Equal(w.liveMembers()))
		since := w.now()
		w.awaitDelivery()
		w.hold(period)
		w.Expect(w.answersSince(since, r0, members)).To(HaveEach(ContainSubstring("a/0=")))
		w.everywhere(0, members, Equal(w.liveMembers()))
	})

	story("drops a master that died while its first bulletin was on its way", func(w *world) {
		w.cut(between(r0, r2)...) // or a second bulletin might be written after the death
		// Filter servers make a bulletin long, and only for as long as the master lives.
		w.loseMasterDuringCopy(group{name: "a", filterServers: longNames(500)}, "800kbit")
	})

	story("drops a master that died while it was copying topics", func(w *world) {
		w.loseMasterDuringCopy(group{name: "a", topics: longNames(400)}, "160kbit")
	})

	story("that is the last one standing never goes silent", func(w *world) {
		w.addGroup(group{name: "a"}, 2)
		w.addGroup(group{name: "b", acting: true}, 2)
		w.kill(r1, syscall.SIGKILL)
		w.cut(around(r2)...)
		w.Consistently(w.asking(r0, members), lease+grace).Should(Equal(w.liveMembers()))
		w.Expect(w.answersSince(0, r0, readiness)).To(HaveEach(ready))
	})
})

var _ = Describe("A set", func() {
	story("whose brokers have really all gone is ready, and says that there is no such topic", func(w *world) {
		a := w.addGroup(group{name: "a"}, 2)
		w.shutDown(a.members[1])
		w.die(a.members[0])
		w.everywhere(inTouchTime, route, BeEmpty())
		w.Consistently(func(g Gomega) {
			for _, r := range replicas {
				g.Expect(w.asking(r, route)()).To(BeEmpty())
				g.Expect(w.asking(r, readiness)()).To(Equal(ready))
			}
		}, lease+grace, time.Second).Should(Succeed())
		w.roll(r0)
		w.everywhere(0, route, BeEmpty())
	})

	story("agrees soon after a cut that hid arrivals, departures and a swap of roles", func(w *world) {
		a, b := w.addGroup(group{name: "a"}, 2), w.addGroup(group{name: "b", acting: true}, 2)
		heal := w.cut(around(r0)...)
		w.swapRoles(b)
		w.move(a, 0)
		w.shutDown(a.members[1])
		w.createTopic(a, "new")
		w.hold(returnTime)
		heal()
		w.awaitDelivery()
		w.everywhere(returnTime, members, Equal(w.liveMembers()))
		w.everywhere(0, topics, Equal(w.liveTopics()))
		w.within(0, w.differences(route), BeEmpty())
	})
})

// loseMasterDuringCopy restarts r0 on a slow link, and ends the master once the group's long part has begun to arrive.
func (w *world) loseMasterDuringCopy(g group, rate string) {
	a := w.addGroup(g, 2)
	w.kill(r0, syscall.SIGKILL)
	lift := w.throttle(r0, rate)
	before, err := w.bytesReceived(r0)
	w.Expect(err).NotTo(HaveOccurred())
	w.launch(r0)
	w.Eventually(w.bytesReceived).WithArguments(r0).WithPolling(10*time.Millisecond).
		Should(BeNumerically(">", before+30_000), "the copy has begun")
	w.die(a.members[0])
	w.Expect(w.asking(r0, members)()).Error().To(HaveOccurred(), "the copy ended too soon")
	w.within(inTouchTime, w.asking(r1, members), Equal(w.liveMembers()))
	w.awaitListening(r0)
	lift()
	w.within(inTouchTime, w.asking(r0, members), Equal(w.liveMembers()))
}

func longNames(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("name-%0120d", i))
	}
	return names
}
