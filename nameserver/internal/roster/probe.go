package roster

import (
	"context"
	"sync"
)

// probes has the live brokers that were found to refuse connections, until they are marked on the roster.
type probes struct{ refusing sync.Map }

func (p *probes) take(address key) bool {
	_, refuses := p.refusing.LoadAndDelete(address)
	return refuses
}

// probe dials new brokers while they are known to live. Behind a firewall that rejects, or at an address that means
// another machine here, one refuses all the same; a later start must not take that for its death.
func (k *Keeper) probe(ctx context.Context, running *sync.WaitGroup, added []key) {
	if k.Refuses == nil {
		return
	}
	for _, address := range added {
		running.Go(func() {
			if k.Refuses(ctx, address.addr) {
				k.Log.Info("A broker refuses connections from here; a start with no whole peer will wait for it to register", "address", address.addr)
				k.probes.refusing.Store(address, true)
				k.checkSoon()
			}
		})
	}
}
