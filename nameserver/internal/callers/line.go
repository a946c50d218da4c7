package callers

import (
	"net"
	"strings"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/internal/auth"
	"namesrv.dev/operator/nameserver/internal/auth/signature"
	"namesrv.dev/operator/nameserver/internal/topicname"
	"namesrv.dev/operator/nameserver/protocol"
)

// recheck is how long a signature that was checked speaks for the requests that follow it.
// It is under inUse, so a line never holds a record that Tidy has dropped.
const recheck moment = 60

const (
	maxKeyBytes    = 64
	maxRemarkBytes = 128
)

// Line is one connection's way into the book. Only the connection's goroutine may use it.
// A sidecar's or a gateway's connection carries several callers in turn.
type Line struct {
	book *Book
	// own is the connection itself, and origin is where the latest request began.
	own, origin origin

	// What the latest request said of its sender, and when that was last looked into.
	remark     string
	language   protocol.Language
	version    protocol.Version
	claimedKey string
	checked    moment

	now      moment
	record   *record // nil if the book has no room
	requests *atomic.Uint64
}

// Open returns the line of a connection from host:port.
func (b *Book) Open(peer string, tls bool) *Line {
	host, _, _ := net.SplitHostPort(peer) // a PROXY prefix may name a Unix socket, which has none
	own := origin{number: b.lines.Add(1), address: host, tls: tls}
	return &Line{book: b, own: own, origin: own}
}

// Hear notes a request. It calls check only for a new sender, and now and then, since that costs more than a lookup.
func (l *Line) Hear(request *protocol.Command, at time.Time, check func() (accessKey string, _ auth.Signing)) {
	if l.now = momentOf(at); request.Remark != l.remark {
		l.follow(request.Remark)
	}
	claimedKey := signature.ClaimedKey(request)
	claimedKey = claimedKey[:min(len(claimedKey), maxKeyBytes)]
	if request.Language != l.language || request.Version != l.version || string(claimedKey) != l.claimedKey || l.now-l.checked >= recheck {
		l.language, l.version, l.claimedKey, l.checked = request.Language, request.Version, string(claimedKey), l.now
		l.identify(check())
	}
	l.requests.Add(1)
	if l.record != nil && moment(l.record.heard.Load()) < l.now {
		l.record.heard.Store(uint32(l.now))
	}
}

func (l *Line) follow(remark string) {
	before := l.origin
	l.remark = strings.Clone(remark[:min(len(remark), maxRemarkBytes)])
	if l.origin = l.own.behind(l.remark); l.origin.address != before.address || l.origin.via != before.via || l.origin.tls != before.tls {
		l.checked = 0
	}
}

func (l *Line) identify(accessKey string, signing auth.Signing) {
	from := l.origin
	id := Identity{Address: from.address, Via: from.via, Language: l.language.String(), Version: releaseName(l.version), TLS: from.tls, Signing: signing}
	if accessKey != "" {
		id.AccessKey = l.claimedKey
	}
	l.record, l.requests = l.book.recordOf(id, l.now), l.book.requests[Protection{from.tls, signing}]
}

// Found notes that the request last heard was given a route. The name is kept, not copied.
func (l *Line) Found(topic string) {
	if l.record != nil {
		l.record.noteFound(topic, l.origin.number, l.now)
	}
}

// Missed notes that it was told there is no such topic. Every producer asks for the template, whether or not there is one.
func (l *Line) Missed(topic []byte) {
	if l.record != nil && string(topic) != topicname.Template {
		l.record.noteMissed(topic, l.now)
	}
}

// Registered notes that it registered a broker.
func (l *Line) Registered() {
	if l.record != nil {
		l.record.isBroker.Store(true)
	}
}
