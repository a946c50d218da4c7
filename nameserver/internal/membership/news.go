package membership

import "sync"

// news wakes the peers that wait for a change.
type news struct {
	mu       sync.Mutex
	revision uint64
	changed  chan struct{}
}

func (n *news) publish() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.revision++
	close(n.changed)
	n.changed = make(chan struct{})
}

// Revision returns a counter that every change bumps, and a channel that the next one closes.
func (r *Replica) Revision() (uint64, <-chan struct{}) {
	r.news.mu.Lock()
	defer r.news.mu.Unlock()
	return r.news.revision, r.news.changed
}

// Revise wakes the peers for a change to something else that travels with a bulletin.
func (r *Replica) Revise() { r.news.publish() }
