package main

import (
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// goMemoryShare leaves the rest of a container's limit to socket buffers and the binary, as the operator does.
	goMemoryShare = 0.85
	// garbagePercent is far below Go's 100. The heap is mostly routes, and serving them makes little garbage.
	garbagePercent = 25
)

// tuneCollector gives way to GOMEMLIMIT and GOGC.
func tuneCollector() {
	_, _ = memlimit.Set(memlimit.WithRatio(goMemoryShare)) // outside a cgroup there is no limit to know
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
}
