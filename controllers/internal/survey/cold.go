package survey

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// coldness is why a replica withholds routes. The first release does not say.
type coldness struct {
	Reason string    `json:"reason"`
	Until  time.Time `json:"until"`
}

// ColdPod is a replica that withholds routes.
type ColdPod struct {
	Name string
	UID  types.UID

	coldness coldness
}

// String gives a time of day, since a countdown would change the status at every poll.
func (c ColdPod) String() string {
	limit := "a broker or a peer is in reach"
	if until := c.coldness.Until; !until.IsZero() {
		limit = until.Add(time.Second-1).UTC().Format(time.TimeOnly) + " UTC at the latest"
	}
	return fmt.Sprintf("pod %s is cold until %s, because %s", c.Name, limit, c.coldness.Reason)
}

// Excuses are what unready replicas say for themselves.
type Excuses struct {
	Cold []ColdPod
	// Pending is set if a replica answers but gives no reason. One that is starting may have one in a moment.
	Pending bool
}

type excusesRecord struct {
	at      time.Time
	pods    []types.UID
	excuses Excuses
}

// AskUnready asks pods that are not ready why that is.
func (s *Surveyor) AskUnready(ctx context.Context, server types.NamespacedName, pods []*corev1.Pod) Excuses {
	s.mutex.Lock()
	last := s.lastExcuses[server]
	s.mutex.Unlock()
	next := excusesRecord{at: s.clock.Now(), pods: uids(pods)}
	if next.at.Sub(last.at) < s.freshFor && slices.Equal(next.pods, last.pods) && !last.excuses.Pending {
		return last.excuses
	}

	for _, a := range s.askAll(ctx, pods) {
		switch {
		case a.summary == nil:
		case a.summary.Cold == nil:
			next.excuses.Pending = true
		default:
			next.excuses.Cold = append(next.excuses.Cold, ColdPod{a.pod.Name, a.pod.UID, *a.summary.Cold})
		}
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lastExcuses[server] = next
	return next.excuses
}
