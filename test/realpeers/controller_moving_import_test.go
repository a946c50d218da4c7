package realpeers_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

var _ = Describe("Java's controller, given the sample export", Ordered, Label("slow"), func() {
	const oddName = `订单 "b"/1`
	var (
		java                    *harness.Server
		store, sample, noGroups string
	)
	importText := func(text string) (string, error) {
		return steer("import", must(lab.WriteFile("groups.json", text)), "-a", java.Addr)
	}
	export := func() string {
		GinkgoHelper()
		file := filepath.Join(GinkgoT().TempDir(), "groups.json")
		must(steer("export", file, "-a", java.Addr, "-n", noGroups,
			"--group=east/broker-a", "--group=east/down", "--group=west/lone", "--group=west/new", "--group=west/"+oddName))
		return string(must(os.ReadFile(file)))
	}
	configure := func(setting string) {
		must(new(harness.BrokerGroup).Call(java.Addr, harness.UpdateControllerConfig, setting))
	}

	BeforeAll(func() {
		openLab()
		sample = string(must(os.ReadFile("../../nameserver/internal/cli/testdata/v1/groups.json")))
		store, noGroups = GinkgoT().TempDir(), must(lab.NameServer()).Addr
		java = must(lab.Controller(harness.Java{Config: []string{"controllerStorePath=" + store, "notifyBrokerRoleChanged=false"}}))
		Eventually(func() error { return failureOf(steer("lone", "-a", java.Addr)) }).Should(MatchError(ContainSubstring("not found")))
	})

	It("takes nothing while it holds elections of its own", func() {
		Expect(failureOf(importText(sample))).To(MatchError(ContainSubstring("with " + strings.Join(forImport, " and "))))
		Expect(failureOf(steer("broker-a", "-a", java.Addr))).To(MatchError(ContainSubstring("not found")))
	})

	It("takes every kind of group, with no filler left", func() {
		configure(forImport[0])
		Expect(importText(sample)).To(ContainSubstring("Imported broker-a, down, lone, new, " + oddName))
		Expect(export()).To(MatchJSON(`{"version": 1, "revision": 0, "groups": {
			"broker-a": {"cluster": "east", "members": {"1": {"address": "a1.invalid:10911"}, "3": {"address": "a3.invalid:10911"}},
				"nextId": 6, "master": 3, "epoch": 7, "set": [3], "setEpoch": 113},
			"down": {"cluster": "east", "members": {"1": {"address": "d1.invalid:10911"}, "2": {"address": "d2.invalid:10911"}},
				"nextId": 4, "vacant": true, "epoch": 4, "set": [1, 2], "setEpoch": 103},
			"lone": {"cluster": "west", "members": {"1": {"address": "l1.invalid:10911"}},
				"nextId": 3, "master": 1, "epoch": 1, "set": [1], "setEpoch": 101},
			"new": {"cluster": "west", "members": {"1": {"address": "n1.invalid:10911"}},
				"nextId": 3, "vacant": true, "epoch": 2, "set": [1], "setEpoch": 101},
			"订单 \"b\"/1": {"cluster": "west", "members": {"2": {"address": "o2.invalid:10911"}},
				"nextId": 4, "vacant": true, "epoch": 3, "set": [2], "setEpoch": 105}}}`))
	})

	DescribeTable("refuses a file, and keeps every group, if", func(old, changed, cause string) {
		before := export()
		Expect(sample).To(ContainSubstring(old))
		Expect(failureOf(importText(strings.Replace(sample, old, changed, 1)))).To(MatchError(ContainSubstring(cause)))
		Expect(export()).To(Equal(before))
	},
		Entry("it is older", `"epoch":4`, `"epoch":3`, "at master epoch 4 there"),
		Entry("it has another master", `"master":3`, `"master":1`, "another master there"),
		Entry("it lacks a newer member", `,"2":{"address":"d2.invalid:10911"}},"nextId":3,"vacant":true,"epoch":4,"set":[1,2]`,
			`},"nextId":2,"vacant":true,"epoch":4,"set":[1]`, "newer than the file"),
		Entry("a group is in doubt", `"setEpoch":4`, `"setEpoch":4,"doubt":"it was restored"`, "must be rebuilt"),
		Entry("an epoch is out of reach", `"setEpoch":4`, `"setEpoch":2147483647`, "one step at a time"),
	)

	It("takes a later file in place of what it knows", func() {
		must(importText(strings.Replace(sample, `"master":3,"epoch":7`, `"master":1,"epoch":8`, 1)))
		Expect(steer("broker-a", "-a", java.Addr)).To(MatchRegexp(`broker-a +1 +8 +1 `))
	})

	It("leaves a log at which our server stops, and points to the move", func() {
		java.Kill()
		ours := must(lab.Command("--enableControllerInNamesrv=true", "--controllerDLegerPeers=n0-"+java.Addr, "--controllerDLegerSelfId=n0",
			"--controllerStorePath="+store, "--bindAddress=127.0.0.1", "--listenPort=0", "--httpPort=0"))
		Expect(failureOf(ours.Wait())).To(MatchError(And(ContainSubstring("from Java's controller, whose log"), ContainSubstring("nameserver controller export"))))
	})
})
