package differential_test

import (
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("Moving between the servers", func() {
	DescribeTable("keeps the key-value file, from Java to us and back",
		func(version string) {
			table := map[string]string{"orders": "broker-a:4;broker-b:4", "订单/\"é\"": "a\\b\n\t\x01<😀>\u2028", "$ref": "x", "0": "{1:2}"}
			fill := func(server *harness.NameServer, namespace string) {
				s := dial(server)
				for key, value := range table {
					s.do(request(protocol.PutKVConfig, "namespace", namespace, "key", key, "value", value))
				}
				s.do(request(protocol.PutKVConfig, "namespace", "emptied "+namespace, "key", "k", "value", "v"),
					request(protocol.DeleteKVConfig, "namespace", "emptied "+namespace, "key", "k"))
				server.Kill()
			}
			expectFilled := func(server *harness.NameServer, namespace string) {
				s := dial(server)
				Expect(protocol.DecodeKVTable(s.call(request(protocol.GetKVList, "namespace", namespace)).Body)).To(Equal(table))
				Expect(s.ask(request(protocol.GetKVList, "namespace", "emptied "+namespace))).To(Equal(`code 0 {"table":{}}`))
			}
			path := "kvConfigPath=" + filepath.Join(GinkgoT().TempDir(), "kvConfig.json")
			// Java 17 reads the file in the locale's encoding.
			before := must(lab.JavaNameServer(harness.Java{Version: version, Config: []string{path}, Properties: []string{"file.encoding=UTF-8"}}))
			DeferCleanup(before.Kill)
			fill(before, "by Java")

			after := startOurs(path)
			expectFilled(after, "by Java")
			fill(after, "by us")

			Expect(before.Start()).To(Succeed())
			expectFilled(before, "by Java")
			expectFilled(before, "by us")
		},
		Entry(nil, harness.V5),
		Entry(nil, Label("slow"), harness.V4),
	)

	DescribeTable("keeps the settings that Java prints with -p",
		func(version string) {
			original := must(lab.WriteFile("namesrv.properties", "orderMessageEnable=true\nserverChannelMaxIdleTimeSeconds=77\n"))
			printer := must(lab.JavaCommand(harness.Java{Version: version}, "namesrv", "-c", original, "-p"))
			must(printer.Wait())
			var printed []string // Java prints them as log lines, and 5.5.0 only to its log file
			for _, line := range regexp.MustCompile(`(?m) - (\w+=.*)$`).FindAllStringSubmatch(printer.Logs(), -1) {
				printed = append(printed, line[1])
			}
			Expect(printed).To(ContainElement("serverWorkerThreads=8"))

			server := startOurs(printed...)
			s := dial(server)
			Expect(s.setting("orderMessageEnable")).To(Equal("orderMessageEnable=true"))
			Expect(s.setting("serverChannelMaxIdleTimeSeconds")).To(Equal("serverChannelMaxIdleTimeSeconds=77"))
			Expect(strings.ToLower(server.Output())).NotTo(ContainSubstring("unknown"))
		},
		Entry(nil, harness.V5),
		Entry(nil, Label("slow"), harness.V4),
	)
})
