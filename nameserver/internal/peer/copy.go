package peer

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/peer/wire"
)

const (
	// stragglerTime is how long a starting replica waits for the others once one peer can give it everything.
	stragglerTime = 150 * time.Millisecond
	// fetchSlice is how long fetching topics may keep a follower from hearing of departures.
	fetchSlice = 300 * time.Millisecond
)

// Join copies what the peers hold. It takes a few seconds at most when none of them answers.
func (e *Exchange) Join(ctx context.Context) {
	began := time.Now()
	bulletins := e.pollAll(ctx, e.resolve(ctx))
	for _, peer := range slices.Sorted(maps.Keys(bulletins)) {
		_ = e.copyDrains(ctx, peer, bulletins[peer]) // as for the key-value config, below
		if _, err := e.copyTopics(ctx, peer, bulletins[peer], time.Time{}); err != nil {
			e.replica.MissPeer(peer, isSilence(err), began)
		}
		_ = e.copyKV(ctx, peer, bulletins[peer]) // its follower tries again, and says why it fails
	}
	e.replica.Join()
	state := membership.Warm
	if e.replica.IsCold() {
		state = membership.Cold
	}
	e.options.Log.Info("Joined the peers", "answered", len(bulletins), "state", string(state),
		"brokers", len(e.replica.Brokers()), "took", time.Since(began).String())
}

// pollAll gives the replica every bulletin that comes in time, and returns them by peer.
func (e *Exchange) pollAll(ctx context.Context, peers []string) map[string]*wire.Bulletin {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		polls     sync.WaitGroup
		mu        sync.Mutex
		bulletins = map[string]*wire.Bulletin{}
	)
	for _, peer := range peers {
		polls.Go(func() {
			bulletin, err := e.hear(ctx, peer, nil)
			if err != nil || bulletin.Boot == e.replica.Boot() {
				return
			}
			if bulletin.Whole {
				time.AfterFunc(stragglerTime, cancel)
			}
			mu.Lock()
			defer mu.Unlock()
			bulletins[peer] = bulletin
		})
	}
	polls.Wait()
	return bulletins
}

// hear polls a peer, and tells the replica what came of it.
func (e *Exchange) hear(ctx context.Context, peer string, last *wire.Bulletin) (*wire.Bulletin, error) {
	asked := time.Now()
	bulletin, err := e.poll(ctx, peer, last, asked)
	switch {
	case err != nil:
		e.replica.MissPeer(peer, isSilence(err), asked)
	case bulletin.Boot == e.replica.Boot():
		e.replica.ForgetPeer(peer)
	default:
		e.replica.Hear(peer, &bulletin.Bulletin, asked)
	}
	return bulletin, err
}

// progress is how far a follower has come with a bulletin.
type progress int

const (
	// behind has topics left to fetch.
	behind progress = iota
	// waiting has none, but the replica needs fresh bulletins whether or not there is news.
	waiting
	inStep
)

// copyTopics fetches the topics that the replica wants from a peer, until a time if one is given.
func (e *Exchange) copyTopics(ctx context.Context, peer string, bulletin *wire.Bulletin, until time.Time) (progress, error) {
	wanted, done := e.replica.Wanted(peer)
	for i, group := range wanted {
		if i > 0 && !until.IsZero() && time.Now().After(until) {
			return behind, nil
		}
		topics, err := e.fetchTopics(ctx, peer, bulletin, group)
		if err == nil && topics != nil {
			err = e.replica.MergeTopics(peer, group, topics)
		}
		if errors.Is(err, memory.ErrFull) { // no fault of the peer's, whose other news must still come
			e.noteShortage(peer, group, err)
		} else if err != nil {
			return behind, err
		}
	}
	if len(wanted) > 0 {
		wanted, done = e.replica.Wanted(peer)
	}
	switch {
	case len(wanted) > 0:
		return behind, nil
	case done:
		return inStep, nil
	}
	return waiting, nil
}

func (e *Exchange) noteShortage(peer, group string, cause error) {
	e.options.OutOfMemory()
	e.shortages.Do(func() { e.options.Log.Error(cause, "Cannot borrow a group's topics", "peer", peer, "broker", group) })
}

// copyDrains comes before the topics, with which a replica may turn warm.
func (e *Exchange) copyDrains(ctx context.Context, peer string, bulletin *wire.Bulletin) error {
	if bulletin.DrainsDigest == 0 || bulletin.DrainsDigest == e.options.Drains.Digest() {
		return nil
	}
	body, err := e.get(ctx, answerTime, peer, drainsPath, url.Values{})
	if err != nil {
		return err
	}
	return e.options.Drains.Merge(string(body))
}

// copyKV merges a peer's key-value config, if both keep it in a file and they differ.
func (e *Exchange) copyKV(ctx context.Context, peer string, bulletin *wire.Bulletin) error {
	if !e.differsInKV(bulletin) {
		return nil
	}
	writes, err := e.fetchKV(ctx, peer)
	if err != nil {
		return err
	}
	return e.kv.Merge(ctx, writes)
}

func (e *Exchange) differsInKV(bulletin *wire.Bulletin) bool {
	ours := e.kv.Digest()
	return ours != 0 && bulletin.KVDigest != 0 && bulletin.KVDigest != ours
}
