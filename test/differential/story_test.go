package differential_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

const (
	storySteps   = 200
	quickStories = 6
	allStories   = 100
)

var _ = Describe("A random story gets the same replies", func() {
	for seed := range uint64(allStories) {
		var labels Labels
		if seed >= quickStories {
			labels = Label("slow")
		}
		It(fmt.Sprint("with seed ", seed), labels, func() { newStory(seed).play() })
	}
})

// story is a fleet of brokers, with clients and an admin, that does everything to both servers.
// Where a step would meet a deliberate difference, a function whose name starts with "avoid" steers it aside.
type story struct {
	rng      *rand.Rand
	members  []*member
	caller   link
	switches map[string]bool
	// static is the one static topic that clients ask for, and staticGroups have registered it.
	static       string
	staticGroups map[string]bool
	// reported holds what each group last reported for each topic.
	reported map[[2]string]string
	sent     map[protocol.Code]int
}

// link is one peer's pair of connections.
type link struct{ java, ours session }

func dialBoth() link { return link{dial(java), dial(ours)} }

func newStory(seed uint64) *story {
	s := &story{
		rng: rand.New(rand.NewPCG(seed, 0)), caller: dialBoth(), switches: maps.Clone(switchDefaults),
		reported: map[[2]string]string{}, sent: map[protocol.Code]int{},
	}
	s.newStaticTopic()
	for i, group := range groups {
		for id := range 3 {
			s.members = append(s.members, s.newMember(clusters[i%len(clusters)], group, int64(id)))
		}
	}
	return s
}

func (s *story) play() {
	// The refusal of lookups must not end, in mid-story, on one server first.
	s.send(s.caller, configUpdate("waitSecondsForService=100000", "returnOrderTopicConfigToBroker=true"))
	for range 4 {
		s.flipSwitch()
	}
	var deck []func()
	for _, step := range []struct {
		weight int
		do     func()
	}{
		{12, s.register}, {4, s.changeTopic}, {2, s.registerInPieces}, {1, s.dropTopic}, {2, s.changeMapping},
		{3, s.switchRole}, {2, s.restart}, {2, s.unregister}, {2, s.disconnect}, {1, s.reconnect},
		{3, s.heartbeat}, {1, s.sendDamagedRegistration},
		{2, s.deleteTopic}, {2, s.editWritePerm}, {1, s.registerTopicByHand}, {3, s.editKV}, {3, s.flipSwitch},
	} {
		deck = append(deck, slices.Repeat([]func(){step.do}, step.weight)...)
	}
	const codes = 24 // all 23, and an unknown one
	for step := 0; step < storySteps || len(s.sent) < codes && step < 2*storySteps; step++ {
		pick(s, deck...)()
		s.readEverything()
	}
	Expect(s.sent).To(HaveLen(codes), "a story sends every request code")
}

// send compares the two servers' replies to one request.
func (s *story) send(from link, command *protocol.Command) {
	GinkgoHelper()
	s.sent[command.Code]++
	command.Encoding = pick(s, protocol.JSON, protocol.Binary)
	command.Language = protocol.Language(s.rng.IntN(14))
	javaReply, ourReply := from.java.call(command), from.ours.call(command)
	s.maskChoices(command.Code, javaReply, ourReply)
	if !slices.Contains(reads, command.Code) {
		GinkgoWriter.Printf("version %d %s\n  => %s\n", command.Version, describe(command), describe(javaReply))
	}
	if want, got := describe(javaReply), describe(ourReply); want != got {
		Fail(fmt.Sprintf("request: version %d %s\nJava:    %s\nours:    %s", command.Version, describe(command), want, got))
	}
	Expect(header(ourReply)).To(Equal(header(javaReply)), "header of the reply to %d", command.Code)
}

func header(reply *protocol.Command) string {
	return fmt.Sprint("flag ", reply.Flag, " language ", reply.Language, " version ", reply.Version)
}

func pick[T any](s *story, choices ...T) T { return choices[s.rng.IntN(len(choices))] }

func (s *story) oneIn(n int) bool { return s.rng.IntN(n) == 0 }
