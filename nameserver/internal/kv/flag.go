package kv

import (
	"context"
	"fmt"

	"namesrv.dev/operator/nameserver/internal/store"
)

// HadBrokers reports whether the store says that a broker has ever registered.
func (t *Table) HadBrokers() bool {
	return t.hadBrokers.Load()
}

// MarkHadBrokers stores that a broker has registered. If that fails, Run keeps trying.
func (t *Table) MarkHadBrokers(ctx context.Context) error {
	t.sawBrokers.Store(true)
	if t.HadBrokers() {
		return nil
	}
	return t.withStore(ctx, func(ctx context.Context) error {
		flag, err := t.readFlag(ctx)
		if err != nil || flag.Exists {
			return err
		}
		if _, err := t.place.flag.Swap(ctx, flag, t.place.flagText); err != nil {
			return fmt.Errorf("storing that brokers have registered: %w", err)
		}
		t.hadBrokers.Store(true)
		return nil
	})
}

func (t *Table) readFlag(ctx context.Context) (store.Content, error) {
	flag, err := t.place.flag.Read(ctx, store.Content{Exists: t.HadBrokers()})
	if err == nil {
		t.hadBrokers.Store(flag.Exists)
	}
	return flag, err
}
