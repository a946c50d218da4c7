package e2e_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// try returns a program's standard output. A failure's error holds all that it printed.
func try(input, program string, args ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(limited, program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	stdout, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", command, err, stdout, stderr.String())
	}
	return strings.TrimSpace(string(stdout)), nil
}

func must(output string, err error) string {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return output
}

func kubectlArgs(args ...string) []string {
	return append([]string{"--context", kubeContext}, args...)
}

func kubectl(args ...string) string {
	GinkgoHelper()
	return must(try("", "kubectl", kubectlArgs(args...)...))
}

func helm(args ...string) {
	GinkgoHelper()
	must(try("", "helm", append(args, "--kube-context", kubeContext, "--namespace", operatorNamespace)...))
}
