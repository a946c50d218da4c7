package peer

import (
	"crypto/tls"
	"hash/maphash"
	"net/http"
	"strconv"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/peer/wire"
	"namesrv.dev/operator/nameserver/internal/stamp"
)

// PathPrefix is where on the HTTP port the exchange is served.
const PathPrefix = "/v1/peer/"

const (
	bulletinPath = PathPrefix + "bulletin"
	topicsPath   = PathPrefix + "topics"
	kvPath       = PathPrefix + "kv"
	drainsPath   = PathPrefix + "drains"

	// pollTime is how long a poll waits for a change.
	pollTime = 2 * time.Second
)

// ServeHTTP answers peers.
func (e *Exchange) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if e.identity != nil && (r.TLS == nil || e.identity.Get().verify(*r.TLS) != nil) {
		http.Error(w, "routes are lent only to replicas with the same peer secret", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case bulletinPath:
		e.serveBulletin(w, r)
	case topicsPath:
		e.serveTopics(w, r)
	case kvPath:
		body, err := wire.EncodeWrites(e.kv.Writes())
		answer(w, body, err)
	case drainsPath:
		answer(w, []byte(e.options.Drains.Encode()), nil)
	default:
		e.guests.ServeHTTP(w, r)
	}
}

// serveBulletin waits for news, if the follower has seen the latest.
func (e *Exchange) serveBulletin(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	revision, revised := e.replica.Revision()
	if r.FormValue("seen") == seenToken(e.replica.Boot(), revision) {
		select {
		case <-revised:
		case <-time.After(pollTime):
		case <-r.Context().Done():
			return
		}
	}
	var since int64
	if r.FormValue("boot") == e.replica.Boot() {
		since, _ = strconv.ParseInt(r.FormValue("since"), 10, 64) // without it, the peer gets everything
	}
	bulletin := &wire.Bulletin{Bulletin: *e.replica.Bulletin(stamp.Stamp(since)), Introduction: e.introduction, KVDigest: e.kv.Digest()}
	bulletin.DrainsDigest = e.options.Drains.Digest()
	if bulletin.GroupsDigest = digestOf(bulletin.Groups); r.FormValue("groups") == strconv.FormatUint(bulletin.GroupsDigest, 10) {
		bulletin.Groups = nil
	}
	bulletin.Waited = bulletin.Time.Sub(began)
	body, err := wire.EncodeBulletin(bulletin, formatOf(r))
	answer(w, body, err)
}

var groupsSeed = maphash.MakeSeed()

// digestOf is never zero.
func digestOf(groups []membership.Group) (digest uint64) {
	for _, g := range groups {
		g.ChangedAt = time.Time{} // every registration moves it, and only the first format has it
		digest += maphash.Comparable(groupsSeed, g)
	}
	return digest | 1
}

func seenToken(boot string, revision uint64) string {
	return boot + "-" + strconv.FormatUint(revision, 10)
}

func (e *Exchange) serveTopics(w http.ResponseWriter, r *http.Request) {
	switch topics := e.replica.Topics(r.FormValue("group")); {
	case r.FormValue("boot") != e.replica.Boot():
		// Half a table must not pass for the one that was reported.
		http.Error(w, "this replica has restarted", http.StatusConflict)
	case topics == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		body, err := wire.EncodeTopics(topics, formatOf(r), time.Now())
		answer(w, body, err)
	}
}

// formatOf returns the latest format that the caller reads.
func formatOf(r *http.Request) wire.Format {
	format, _ := strconv.Atoi(r.FormValue("format")) // the first names none
	return max(wire.Format(format), wire.First)
}

func answer(w http.ResponseWriter, body []byte, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(body) // a follower that has gone asks again
}

// TLSConfigFor returns the configuration for a handshake that a peer began, or nil for any other.
func (e *Exchange) TLSConfigFor(hello *tls.ClientHelloInfo) *tls.Config {
	if hello.ServerName != identityName {
		return nil
	}
	return e.TLSConfig()
}
