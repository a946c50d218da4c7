package drain

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/store"
)

const (
	// Drains lie beside the key-value config. The operator writes the declared ones.
	suffix         = ".drains"
	declaredSuffix = ".declared-drains"
	tableKey       = "kvConfig.json"

	// recallTimeout is how long a start waits for the API server before it goes by the mount.
	recallTimeout = 700 * time.Millisecond
	storeTimeout  = 2 * time.Second
	retryPause    = 2 * time.Second
)

// Place is where drains are kept.
type Place struct {
	commanded store.Document
	declared  store.Document // nil outside a ConfigMap
}

// InFile keeps them beside the key-value file at kvPath.
func InFile(kvPath string) Place { return Place{commanded: store.File(kvPath + suffix)} }

// InConfigMap keeps one list for all replicas. kvPath is the key-value file in a mount of the ConfigMap.
func InConfigMap(configMap *store.ConfigMap, kvPath string) Place {
	return Place{configMap.Document(tableKey+suffix, kvPath+suffix), configMap.Document(tableKey+declaredSuffix, kvPath+declaredSuffix)}
}

// Keeper keeps a Board and its store in step.
type Keeper struct {
	board *Board
	place Place

	mu     sync.Mutex
	stored store.Content
}

// Keep fills a board from local files. What cannot be read is logged: routes matter more than drains.
func Keep(board *Board, place Place) *Keeper {
	k := &Keeper{board: board, place: place}
	var err error
	if k.stored, err = place.commanded.Boot(); err == nil {
		err = board.Merge(k.stored.Text)
	}
	if place.declared != nil {
		declared, declaredErr := place.declared.Boot()
		err = errors.Join(err, declaredErr, board.declare(declared.Text))
	}
	if err != nil {
		board.Log.Error(err, "Starting without the stored drains", "from", k.stored.Source)
	}
	return k
}

// Recall reads the store itself, since a mount lags. It takes under a second, and Run reports any failure.
func (k *Keeper) Recall(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, recallTimeout)
	defer cancel()
	_ = k.Sync(ctx)
}

// Sync merges the board and the store, both ways.
func (k *Keeper) Sync(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	k.mu.Lock()
	defer k.mu.Unlock()
	err := k.swap(ctx)
	for errors.Is(err, store.ErrConflict) {
		err = k.swap(ctx)
	}
	if k.place.declared == nil {
		return err
	}
	declared, readErr := k.place.declared.Read(ctx, store.Content{})
	if readErr == nil {
		readErr = k.board.declare(declared.Text)
	}
	return errors.Join(err, readErr)
}

func (k *Keeper) swap(ctx context.Context) error {
	stored, err := k.place.commanded.Read(ctx, k.stored)
	if err != nil {
		return err
	}
	damage := k.board.Merge(stored.Text)
	if errors.Is(damage, store.ErrLaterFormat) || k.board.Digest() == 0 {
		return damage
	}
	if text := k.board.Encode(); text != stored.Text {
		if stored, err = k.place.commanded.Swap(ctx, stored, text); err != nil {
			return fmt.Errorf("storing the drains: %w", err)
		}
	}
	k.stored = stored
	return nil
}

// Run syncs after every change at either end, until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	var watching sync.WaitGroup
	defer watching.Wait()
	if k.place.declared != nil {
		watching.Go(func() { store.Follow(ctx, k.place.declared, func() { wake(k.board.toStore) }) })
	}
	for retry := (<-chan time.Time)(nil); ; {
		select {
		case <-ctx.Done():
			return
		case <-k.board.toStore:
		case <-retry:
		}
		err := k.Sync(ctx)
		if err != nil && retry == nil && ctx.Err() == nil {
			k.board.Log.Error(err, "Cannot keep the drains in step with their store; trying on")
		}
		if retry = nil; err != nil {
			retry = time.After(retryPause)
		}
	}
}
