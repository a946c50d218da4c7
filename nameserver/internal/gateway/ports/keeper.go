package ports

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/store"
)

// rereadPeriod is how soon a replica notices that the stored ledger was lost.
const rereadPeriod = 5 * time.Second

// Options configure a Keeper. All are required.
type Options struct {
	Range Range
	// Hold is how long a port must have had no broker and no caller, before another seat may have it.
	Hold     time.Duration
	Document store.Document
	Now      func() time.Time
}

// Keeper gives seats their ports. A port counts only once it is stored, so replicas that share a Document agree.
// Only NoteCall may be used concurrently.
type Keeper struct {
	Options
	started time.Time

	content store.Content
	readAt  time.Time
	ledger  ledger
	inForce map[Seat]int

	mu     sync.Mutex
	called map[int]bool
}

// Open fails if the stored ledger cannot be read: to start afresh would send clients to the wrong brokers.
func Open(options Options) (*Keeper, error) {
	k := &Keeper{Options: options, started: options.Now(), called: map[int]bool{}}
	var err error
	if k.content, err = k.Document.Boot(); err != nil {
		return nil, err
	}
	if k.ledger, err = decode(k.content); err != nil {
		return nil, err
	}
	return k, nil
}

// NoteCall records that a client still goes by a port.
func (k *Keeper) NoteCall(port int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.called[port], k.called[port+VIPOffset] = true, true // whichever of them is a broker's port
}

// Assign returns the port of every seat that has one, given those that have a broker now. With an error, it returns those of before.
func (k *Keeper) Assign(ctx context.Context, seats []Seat) (map[Seat]int, error) {
	k.mu.Lock()
	called := maps.Clone(k.called)
	k.mu.Unlock()
	d := &demand{
		Range: k.Range, seats: slices.SortedFunc(slices.Values(seats), Seat.Compare), called: called,
		hold: k.Hold, now: k.Now().UTC().Round(time.Millisecond), watchingSince: k.started,
	}
	var err error
	if d.now.Sub(k.readAt) > rereadPeriod || k.ledger.meeting(d).encode() != k.ledger.encode() {
		for err = k.meet(ctx, d); errors.Is(err, store.ErrConflict); {
			err = k.meet(ctx, d)
		}
	}
	if err == nil {
		k.mu.Lock()
		maps.DeleteFunc(k.called, func(port int, _ bool) bool { return called[port] })
		k.mu.Unlock()
	}
	return k.enforce(d), err
}

func (k *Keeper) meet(ctx context.Context, d *demand) error {
	content, err := k.Document.Read(ctx, k.content)
	if err != nil {
		return err
	}
	stored, err := decode(content)
	if err != nil {
		return err
	}
	k.ledger = stored.restoring(k.ledger, k.Range)
	next := k.ledger.meeting(d)
	if text := next.encode(); text != stored.encode() {
		if content, err = k.Document.Swap(ctx, content, text); err != nil {
			return err
		}
	}
	k.content, k.ledger, k.readAt = content, next, d.now
	return nil
}

// enforce leaves out a lapsed grant, which another replica may have given away, unless its broker has been there all along.
func (k *Keeper) enforce(d *demand) map[Seat]int {
	before := k.inForce
	k.inForce = map[Seat]int{}
	for _, g := range k.ledger.Grants {
		_, isSeated := slices.BinarySearchFunc(d.seats, g.Seat, Seat.Compare)
		if k.Range.offers(g.Port) && (!d.hasLapsed(g) || isSeated && before[g.Seat] == g.Port) {
			k.inForce[g.Seat] = g.Port
		}
	}
	return k.inForce
}
