// Package javaclient_test runs the client library, the command line and the sidecar against Java's programs.
package javaclient_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/internal/testbed/clientspecs"
	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

func TestJavaClient(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	EnforceDefaultTimeoutsWhenUsingContexts()
	RunSpecs(t, "The client against Java")
}

var (
	lab          *harness.Lab
	java5, java4 *harness.NameServer
)

var _ = BeforeSuite(func() {
	var err error
	lab, err = harness.New()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(lab.Close)

	config := []string{"orderMessageEnable=true", "scanNotActiveBrokerInterval=200"}
	var starts errgroup.Group
	starts.Go(func() (err error) {
		java5, err = lab.JavaNameServer(harness.Java{Version: harness.V5, Config: config})
		return err
	})
	starts.Go(func() (err error) {
		java4, err = lab.JavaNameServer(harness.Java{Version: harness.V4, Config: config})
		return err
	})
	Expect(starts.Wait()).To(Succeed())
})

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Print(lab.Logs())
	}
})

var _ = Describe("Java "+harness.V5, clientspecs.Server{Address: func() string { return java5.Addr }}.Describe)

var _ = Describe("Java "+harness.V4, clientspecs.Server{Address: func() string { return java4.Addr }, Release4: true}.Describe)

// run returns the output of our command line.
func run(args ...string) (string, error) {
	process, err := lab.Command(args...)
	if err != nil {
		return "", err
	}
	_, err = process.Wait()
	return process.Output(), err
}

var _ = Describe("nameserver diff", func() {
	It("finds both Java releases and our server alike, until one is edited", func(ctx context.Context) {
		ours, err := lab.NameServer()
		Expect(err).NotTo(HaveOccurred())
		all := harness.AddressList(java5, java4, ours)
		servers, err := client.New(ctx, client.FromList(all), client.Options{Timeout: time.Minute})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(servers.Close)
		registrar := client.NewRegistrar(servers, client.RegistrarOptions{})
		DeferCleanup(registrar.Close)
		Expect(registrar.Register(ctx, client.Broker{
			Cluster: "east", Name: "broker-a", Address: "broker.invalid:10911",
			Topics: []protocol.TopicConfig{{Name: "orders", ReadQueues: 8, WriteQueues: 8, Perm: protocol.PermRead | protocol.PermWrite}},
		})).Error().NotTo(HaveOccurred())
		Eventually(run).WithArguments("diff", "-n", all).Should(ContainSubstring("3 name servers agree. Broker groups: 1, topics: 1."))

		Expect(run("write-perm", "wipe", "broker-a", "-n", java4.Addr)).To(ContainSubstring("ok, topics: 1"))
		output, err := run("diff", "-n", all)
		Expect(err).To(HaveOccurred())
		Expect(output).To(MatchRegexp(`topic orders on broker-a +%s +read 8, write 8, perm 4`, java4.Addr))
	})
})
