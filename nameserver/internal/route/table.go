// Package route is the route table: broker groups, their topics, and the replies that describe them.
//
// It holds what its one writer tells it, and decides nothing. Any number of readers may run
// beside that writer. No change to one group visits the topics of another.
package route

import (
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/yield"
)

// Table holds the routes of one replica.
type Table struct {
	started time.Time

	mu         sync.RWMutex
	topics     topicIndex
	groups     map[string]*group
	placements placements
	writing    yield.Pacer

	drains    map[string]Drain
	absentees []absentee
}

// New returns an empty table.
func New() *Table {
	return &Table{started: time.Now(), topics: topicIndex{byName: map[string]*topic{}}, groups: map[string]*group{}, placements: placements{}}
}

// topicsBetweenLookups is how often a long job sees whether to let lookups in.
const topicsBetweenLookups = 256
