package membership

// Listener hears of changes. It must not call the replica, which may be waiting for it.
type Listener interface {
	Joined(broker Broker, origin Origin)
	Left(broker Broker, reason Reason)
	// LeaderChanged reports that a group has a new lowest id.
	LeaderChanged(notice Notice)
	// Abandoned names a connection whose only brokers have gone silent.
	Abandoned(conn ConnID)
	// DoubtChanged reports why the replica has turned cold, or nil when it has turned warm.
	DoubtChanged(cold *Coldness)
}

// Notice tells a group's members who has its lowest id now.
type Notice struct {
	Recipients []string
	LeaderID   int64
	LeaderAddr string
	// One of these is set: the address that left, or where the newcomer replicates from.
	OfflineAddr string
	HAAddr      string
}

// Event tells a listener of one change.
type Event func(Listener)

// eventBacklog is how far a listener may fall behind before changes wait for it.
const eventBacklog = 1024

// Events has every change in the order in which it happened. One goroutine must go on reading it.
func (r *Replica) Events() <-chan Event { return r.events }

func (r *Replica) announce(event Event) { r.events <- event }
