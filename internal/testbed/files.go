package testbed

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver"
)

// File returns the path of a new file.
func File(content string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "file")
	Rewrite(path, content)
	return path
}

// Rewrite replaces a file in one step, as Kubernetes does.
func Rewrite(path, content string) {
	GinkgoHelper()
	Expect(os.WriteFile(path+".new", []byte(content), 0o600)).To(Succeed())
	Expect(os.Rename(path+".new", path)).To(Succeed())
}

// Content returns what a file holds.
func Content(path string) string {
	GinkgoHelper()
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// Account makes a replica require signatures, and know one account, whose access key is its role.
func Account(role, secretKey string) Setting {
	return func(config *nameserver.Config) {
		config.CredentialsFile = File(fmt.Sprintf("accounts: [{accessKey: %s, secretKey: %s, role: %[1]s}]", role, secretKey))
	}
}
