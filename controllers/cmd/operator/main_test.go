package main

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
)

func TestOperator(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Operator command")
}

var _ = Describe("The flags", func() {
	parse := func(args ...string) (flags, error) {
		var f flags
		set := pflag.NewFlagSet("operator", pflag.ContinueOnError)
		f.bind(set)
		Expect(set.Parse(args)).To(Succeed())
		return f, f.validate()
	}

	It("take empty lists, as a chart writes them, to mean none", func() {
		f, err := parse("--default-image=a", "--watch-namespaces=", "--default-image-pull-secrets=", "--cluster-domain=")
		Expect(err).NotTo(HaveOccurred())
		Expect(f.options.WatchNamespaces).To(BeEmpty())
		Expect(f.options.PullSecrets).To(BeEmpty())
	})

	DescribeTable("are refused by name", func(arg, message string) {
		_, err := parse("--default-image=a", arg)
		Expect(err).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, "--default-image=", "--default-image is required"),
		Entry(nil, "--default-image-pull-policy=never", "use one of Always, IfNotPresent, Never"),
		Entry(nil, "--cluster-domain=.local", "--cluster-domain"),
		Entry(nil, "--watch-namespaces=a,,b", "--watch-namespaces"),
		Entry(nil, "--log-format=xml", "--log-format"),
		Entry(nil, "--log-level=warn", "--log-level"),
	)
})
