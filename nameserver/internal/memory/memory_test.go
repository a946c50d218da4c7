package memory

import (
	"runtime/debug"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("The shares of Go's limit, in MiB,",
	func(limit int64, warning, added, borrowed int) {
		DeferCleanup(debug.SetMemoryLimit, debug.SetMemoryLimit(limit<<20))
		budget := Open()
		Expect(budget.Allowed(Warning) >> 20).To(BeNumerically("~", warning, 1))
		Expect(budget.Allowed(New) >> 20).To(BeNumerically("~", added, 1))
		Expect(budget.Allowed(Borrowed) >> 20).To(BeNumerically("~", borrowed, 1))
	},
	Entry("are the manual's in a pod of 512Mi", int64(435), 239, 304, 370),
	Entry("leave 24 free in a pod of 128Mi", int64(109), 55, 70, 85),
	Entry("leave 24 free in a pod of 64Mi", int64(54), 19, 25, 30),
	Entry("still hold routes in a pod of 32Mi", int64(27), 9, 11, 13),
)
