package request

// Senders is a set of those who may send a request.
type Senders uint8

// Brokers, Admins and Readers sign with an account of that role.
const (
	Brokers Senders = 1 << iota
	Admins
	Readers
	// Unsigned callers count only while signLookups is off.
	Unsigned

	Nobody Senders = 0
	Anyone         = Brokers | Admins | Readers | Unsigned
)

// Include reports whether one of others is in the set.
func (s Senders) Include(others Senders) bool { return s&others != 0 }
