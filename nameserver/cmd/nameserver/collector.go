package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"namesrv.dev/operator/nameserver/internal/memory"
)

// goMemoryShare leaves the rest of a container's limit to socket buffers and the binary, as the operator does.
const goMemoryShare = 0.85

// Go lets a heap double between collections. A large one here is mostly routes, and serving those makes little garbage.
const (
	garbageBytes        = 16 << 20
	leastGarbagePercent = 15
)

// tuneCollector gives way to GOMEMLIMIT and GOGC.
func tuneCollector() {
	_, _ = memlimit.Set(memlimit.WithRatio(goMemoryShare)) // outside a cgroup there is no limit to know
	if os.Getenv("GOGC") == "" {
		limitGarbage(struct{}{})
	}
}

// limitGarbage runs again after each collection, which is when the pointer that nobody keeps is cleaned up.
func limitGarbage(struct{}) {
	debug.SetGCPercent(max(leastGarbagePercent, 100*garbageBytes/max(memory.InUse(), garbageBytes)))
	runtime.AddCleanup(new(*byte), limitGarbage, struct{}{})
}
