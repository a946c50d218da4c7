package e2e_test

import (
	"os"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"namesrv.dev/operator/internal/testbed/outside"
)

// developerKubeconfig is for a user of the site's namespace who has no rights yet.
func (s site) developerKubeconfig(host *outside.Host) (path string) {
	GinkgoHelper()
	s.kubectl("create", "serviceaccount", "developer")
	config, err := clientcmd.Load([]byte(kubectl("config", "view", "--minify", "--flatten")))
	Expect(err).NotTo(HaveOccurred())
	current := config.Contexts[config.CurrentContext]
	current.Namespace, config.AuthInfos[current.AuthInfo] = s.namespace, &api.AuthInfo{Token: s.kubectl("create", "token", "developer")}
	text, err := clientcmd.Write(*config)
	Expect(err).NotTo(HaveOccurred())
	return must(host.WriteFile("kubeconfig", string(text)))
}

// openTunnel grants only the Role that the manual gives, after it has seen what the tunnel says without it.
func (s site) openTunnel(host *outside.Host) {
	GinkgoHelper()
	kubeconfig := s.developerKubeconfig(host)
	refusal := func(name string) error {
		tunnel, err := host.Command("tunnel", name, "--kubeconfig", kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		_, err = tunnel.Wait()
		return err
	}
	Expect(refusal("demo")).To(MatchError(ContainSubstring(`cannot list resource "pods"`)))
	s.kubectl("create", "role", "looker", "--verb=list", "--resource=pods")
	s.kubectl("create", "rolebinding", "looker", "--role=looker", "--serviceaccount", s.namespace+":developer")
	Eventually(refusal).WithArguments("demo").Should(MatchError(ContainSubstring(`"pods/portforward"`)))
	Expect(refusal("other")).To(MatchError(ContainSubstring(`has no pod of a NameServer "other"`)))
	s.kubectl("delete", "rolebinding", "looker")

	manual, err := os.ReadFile(root + "docs/gateway.md")
	Expect(err).NotTo(HaveOccurred())
	s.apply(string(regexp.MustCompile("(?s)```yaml\n(apiVersion: rbac.*?)```").FindSubmatch(manual)[1]))
	s.kubectl("create", "rolebinding", "tunnel", "--role=rocketmq-tunnel", "--serviceaccount", s.namespace+":developer")
	Eventually(s.try).WithArguments("", "auth", "can-i", "create", "pods", "--subresource=portforward", "--as=system:serviceaccount:"+s.namespace+":developer").Should(Equal("yes"))

	tunnel, err := host.Command("tunnel", "demo", "--kubeconfig", kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	host.NameServer = "127.0.0.1:9876"
	Expect(tunnel.Await("export NAMESRV_ADDR=" + host.NameServer)).To(Succeed())
	DeferCleanup(tunnel.Stop)
}
