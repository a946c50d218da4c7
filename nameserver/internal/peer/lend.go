package peer

import (
	"crypto/tls"
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

// PathPrefix is where on the HTTP port the exchange is served.
const PathPrefix = "/v1/peer/"

const (
	bulletinPath = PathPrefix + "bulletin"
	topicsPath   = PathPrefix + "topics"

	// pollTime is how long a poll waits for a change.
	pollTime = 2 * time.Second
)

// ServeHTTP answers peers.
func (e *Exchange) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if e.kin != nil && (r.TLS == nil || e.kin.Get().verify(*r.TLS) != nil) {
		http.Error(w, "routes are lent only to replicas with the same peer secret", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case bulletinPath:
		e.serveBulletin(w, r)
	case topicsPath:
		e.serveTopics(w, r)
	default:
		http.NotFound(w, r)
	}
}

// serveBulletin waits for news, if the follower has seen the latest.
func (e *Exchange) serveBulletin(w http.ResponseWriter, r *http.Request) {
	revision, revised := e.replica.Table.Revision()
	if r.FormValue("seen") == seenToken(e.replica.boot, revision) {
		select {
		case <-revised:
		case <-time.After(pollTime):
		case <-r.Context().Done():
			return
		}
	}
	_ = json.NewEncoder(w).Encode(e.replica.Bulletin()) // a follower that has gone asks again
}

func seenToken(boot string, revision uint64) string {
	return boot + "-" + strconv.FormatUint(revision, 10)
}

func (e *Exchange) serveTopics(w http.ResponseWriter, r *http.Request) {
	topics, found := e.replica.Table.LendTopics(r.FormValue("group"))
	switch {
	case r.FormValue("boot") != e.replica.boot:
		// Half a table must not pass for the one that was reported.
		http.Error(w, "this replica has restarted", http.StatusConflict)
	case found:
		_ = json.NewEncoder(w).Encode(topics)
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}

// TLSConfigFor returns the configuration for a handshake that a peer began, or nil for any other.
func (e *Exchange) TLSConfigFor(hello *tls.ClientHelloInfo) *tls.Config {
	if e.kin == nil || hello.ServerName != kinName {
		return nil
	}
	return e.kin.Get().tlsConfig()
}
