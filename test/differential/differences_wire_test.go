package differential_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A deliberate difference on the wire:", func() {
	differs("A request has a binary header",
		outcomes{java: "encoding 0", ours: "encoding 1"},
		func(s session) string {
			command := lookup("T")
			command.Encoding = protocol.Binary
			return fmt.Sprint("encoding ", s.call(command).Encoding)
		})

	differs("A client of 4.9.4 or later asks for one zone",
		outcomes{java: `"brokerAddrs":{0:`, ours: `"brokerAddrs":{"0":`},
		func(s session) string {
			b := newBroker("east", "broker-a", 0, "T", "U")
			b.zone = "z1"
			s.do(b.registration())
			return s.ask(with(lookup("T"), "__ZONE_MODE", "true", "__ZONE_NAME", "z1"))
		})

	differs("A broker asks for its group's members (901)",
		outcomes{java: `^code 0 remark "not set any response code" {`, ours: "^code 0 {"},
		func(s session) string {
			return s.ask(newBroker("east", "broker-a", 0).request(protocol.GetMemberGroup))
		})

	differs("A required field is missing",
		outcomes{java: "^code 0$", ours: `^code 1 remark "the field clusterName is missing"`},
		func(s session) string {
			defer func() { Expect(s.members("broker-a")).To(BeEmpty()) }()
			return s.ask(without(newBroker("east", "broker-a", 0).registration(), "clusterName"))
		})

	differs("A number cannot be read, or a broker id is negative",
		outcomes{java: `^code 0 code 0 .* ids \[-1 0\]`, ours: `^code 1 .*heartbeatTimeoutMillis.* code 1 .*negative.* ids \[\]`},
		func(s session) string {
			return s.ask(with(newBroker("east", "broker-a", 0).registration(), "heartbeatTimeoutMillis", "soon")) + " " +
				s.ask(newBroker("east", "broker-a", -1).registration()) + " " + s.ids()
		})

	differs("A body cannot be read",
		outcomes{java: `^code 1 remark ".*Exception`, ours: `^code 1 remark "bad registration`},
		func(s session) string {
			return s.ask(withBody(without(newBroker("east", "broker-a", 0).registration(), "bodyCrc32"), []byte(`{"topicConfigSerializeWrapper":{`)))
		})

	differs("A frame is over 16 MiB",
		outcomes{java: "closed", ours: "code 0"},
		func(s session) string {
			padded := with(newBroker("east", "broker-a", 0).registration(), "bodyCrc32", "0")
			return s.sendRaw(withBody(padded, append(padded.Body, strings.Repeat(" ", 17<<20)...)).Append(nil))
		})

	differs("A request is past one of our limits",
		outcomes{java: "^code 0$", ours: "^code 1 .*brokerName.*maxNameBytes"},
		func(s session) string {
			return s.ask(newBroker("east", strings.Repeat("x", 1025), 0).registration())
		})

	differs("A PROXY prefix comes from outside `proxyProtocolNetworks`",
		outcomes{java: "^127.0.0.9$", ours: "^127.0.0.1$"},
		func(s session) string {
			name := unique("proxied")
			wipe := request(protocol.WipeWritePerm, "brokerName", name)
			Expect(s.sendRaw(wipe.Append([]byte("PROXY TCP4 127.0.0.9 127.0.0.1 4711 9876\r\n")))).To(ContainSubstring("code 0"))
			Eventually(s.server.Logs).Should(ContainSubstring(name))
			line := regexp.MustCompile(".*" + name + ".*").FindString(s.server.Logs())
			return regexp.MustCompile(`127\.0\.0\.\d+`).FindString(line)
		})

	documented("A client certificate is required, and `tls.server.authClient` is false", func() {
		own, stranger := must(lab.Certificate()), must(lab.Certificate())
		settings := "tls.config.file=" + must(lab.WriteFile("tls.properties", lines([]string{
			"tls.test.mode.enable=false", "tls.server.certPath=" + own.CertFile, "tls.server.keyPath=" + own.KeyFile,
			"tls.server.need.client.auth=require", "tls.server.authClient=false", "tls.server.trustCertPath=" + own.CertFile,
		})))
		java := must(lab.JavaNameServer(harness.Java{Properties: []string{settings}}))
		DeferCleanup(java.Kill)
		outcomes{java: "^served served$", ours: "^served refused$"}.expect(playOnBoth(java, startOurs(settings), func(s session) string {
			return s.askWithCertificate(own) + " " + s.askWithCertificate(stranger)
		}))
	}, "slow")
})

func (s session) askWithCertificate(files harness.Certificate) string {
	pair := must(tls.LoadX509KeyPair(files.CertFile, files.KeyFile))
	conn, err := client.Dial(context.Background(), s.server.Addr, client.Options{Timeout: patience, TLS: &tls.Config{
		InsecureSkipVerify:   true,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil },
	}})
	if err == nil {
		defer conn.Close()
		_, err = session{conn, s.server}.try(lookup("T"))
	}
	if err != nil {
		return "refused"
	}
	return "served"
}
