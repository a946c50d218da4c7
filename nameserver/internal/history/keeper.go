package history

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver/internal/peer"
	"namesrv.dev/operator/nameserver/internal/store"
)

const (
	// PeerPath gives a peer the departures.
	PeerPath = peer.PathPrefix + "departures"
	// TopicsPeerPath gives their topics too.
	TopicsPeerPath = PeerPath + "-with-topics"

	// The departures lie beside the key-value config.
	suffix       = ".departures"
	configMapKey = "kvConfig.json" + suffix
	// storedTopicBytes leaves a ConfigMap's room to the key-value config. Peers pass on the rest.
	storedTopicBytes = 64 << 10

	// spacing gathers a burst of departures into one round, and roundInterval catches those that only others saw.
	spacing       = time.Second
	roundInterval = time.Minute
	callTimeout   = 2 * time.Second
)

// InFile is the place beside the key-value file at kvPath.
func InFile(kvPath string) store.Document { return store.File(kvPath + suffix) }

// InConfigMap is one place for all replicas. kvPath is the key-value file in a mount of the ConfigMap.
func InConfigMap(configMap *store.ConfigMap, kvPath string) store.Document {
	return configMap.Hint(configMapKey, kvPath+suffix)
}

// Peers reaches the other replicas.
type Peers interface {
	Others() []string
	Post(ctx context.Context, peer, path string, body []byte) ([]byte, error)
}

// Keeper keeps a Log, its store and its peers' logs in step. No failure of theirs stops a server.
type Keeper struct {
	log    *Log
	place  store.Document
	peers  Peers
	logger logr.Logger

	stored  store.Content
	copied  map[string]bool // the peers whose topics have been fetched
	failing bool
}

// Keep fills a log from local files. Call Run.
func Keep(log *Log, place store.Document, peers Peers, logger logr.Logger) *Keeper {
	k := &Keeper{log: log, place: place, peers: peers, logger: logger}
	var departures []Departure
	var err error
	if k.stored, err = place.Boot(); err == nil {
		departures, err = decode(k.stored.Text)
	}
	if err != nil {
		logger.Info("Starting without the stored departures", "from", k.stored.Source, "cause", err.Error())
	}
	log.merge(departures)
	return k
}

// ServeHTTP answers a peer.
func (k *Keeper) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	departures := k.log.Departures()
	if r.URL.Path == TopicsPeerPath {
		departures = k.log.all()
	}
	_, _ = io.WriteString(w, encode(departures)) // a peer that has gone asks again
}

// Run goes on until ctx ends, and then stores what is left.
func (k *Keeper) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			k.save(context.WithoutCancel(ctx))
			return
		case <-time.After(spacing):
		}
		k.copyPeers(ctx)
		k.save(ctx)
		select {
		case <-k.log.added:
		case <-time.After(roundInterval):
		case <-ctx.Done():
			if len(k.log.added) == 0 && !k.failing {
				return
			}
		}
	}
}

func (k *Keeper) copyPeers(ctx context.Context) {
	copied := map[string]bool{}
	for _, other := range k.peers.Others() {
		path := TopicsPeerPath
		if k.copied[other] {
			path = PeerPath
		}
		copied[other] = k.copy(ctx, other, path) == nil
	}
	k.copied = copied
}

func (k *Keeper) copy(ctx context.Context, other, path string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := k.peers.Post(ctx, other, path, nil)
	if err != nil {
		return err
	}
	departures, err := decode(string(body))
	k.log.merge(departures)
	return err
}

func (k *Keeper) save(ctx context.Context) {
	storing, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := k.swap(storing)
	for errors.Is(err, store.ErrConflict) {
		err = k.swap(storing)
	}
	if err != nil && !k.failing && ctx.Err() == nil {
		k.logger.Info("Cannot store the departures; trying on", "cause", err.Error())
	}
	k.failing = err != nil
}

func (k *Keeper) swap(ctx context.Context) error {
	stored, err := k.place.Read(ctx, k.stored)
	if err != nil {
		return err
	}
	theirs, err := decode(stored.Text)
	if errors.Is(err, store.ErrLaterFormat) {
		return err
	}
	k.log.merge(theirs)
	departures := withTopicsUpTo(storedTopicBytes, k.log.all())
	if text := encode(departures); len(departures) > 0 && text != stored.Text {
		if stored, err = k.place.Swap(ctx, stored, text); err != nil {
			return err
		}
	}
	k.stored = stored
	return nil
}
