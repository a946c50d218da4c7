package testbed

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.uber.org/goleak"
)

// ForbidLeaks fails a spec that leaves a goroutine behind. Make it the suite's first BeforeEach.
func ForbidLeaks() {
	before := goleak.IgnoreCurrent()
	ginkgo := goleak.IgnoreAnyFunction("github.com/onsi/ginkgo/v2/internal.(*Suite).runNode")
	DeferCleanup(func() { Eventually(goleak.Find).WithArguments(before, ginkgo).Should(Succeed()) })
}
