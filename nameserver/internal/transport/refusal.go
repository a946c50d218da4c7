package transport

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Reason says why a request or a connection was refused. It is a metric label.
type Reason string

// The transport's own reasons. Handlers add theirs.
const (
	TooManyConnections Reason = "too_many_connections"
	FrameTooLarge      Reason = "frame_too_large"
	HeaderTooLarge     Reason = "header_too_large"
	BadFrame           Reason = "bad_frame"
	WrongProtocol      Reason = "wrong_protocol"
	TLSRefused         Reason = "tls"
	StalledSender      Reason = "stalled_sender"
	StalledReader      Reason = "stalled_reader"
	Overloaded         Reason = "overloaded"
	Panicked           Reason = "panic"
)

// Reasons lists them.
var Reasons = []Reason{
	TooManyConnections, FrameTooLarge, HeaderTooLarge, BadFrame, WrongProtocol,
	TLSRefused, StalledSender, StalledReader, Overloaded, Panicked,
}

// refusal is an error that ends a connection, as opposed to the peer's going away.
type refusal struct {
	error
	reason Reason
}

// refusalLog rations log lines by reason, so that one flood does not hide another.
type refusalLog struct {
	mu       sync.Mutex
	limiters map[Reason]*rate.Limiter
}

func (l *refusalLog) allows(reason Reason) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.limiters == nil {
		l.limiters = map[Reason]*rate.Limiter{}
	}
	if l.limiters[reason] == nil {
		l.limiters[reason] = rate.NewLimiter(rate.Every(time.Second), 10)
	}
	return l.limiters[reason].Allow()
}

// Refuse counts and logs the refusal of a peer that has no Conn.
func (s *Server) Refuse(peer string, reason Reason, cause error) {
	if s.options.Observer != nil {
		s.options.Observer.Refused(reason)
	}
	if s.refusals.allows(reason) {
		s.options.Log.Info("Refused", "peer", peer, "reason", string(reason), "cause", cause.Error())
	}
}

// Refuse counts and logs a refusal. What the peer is told is up to the caller.
func (c *Conn) Refuse(reason Reason, cause error) { c.server.Refuse(c.Peer(), reason, cause) }
