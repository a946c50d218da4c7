package kv

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"namesrv.dev/operator/nameserver/internal/atomicfile"
)

// fileStore has one writer, this server, and so is read only at the start.
type fileStore struct{ path string }

// NewFileStore keeps the table in a file that the Java name server can read too.
func NewFileStore(path string) Store {
	return fileStore{path}
}

func (s fileStore) boot() (record, error) {
	table, err := os.ReadFile(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return record{}, err
	}
	_, err = os.Stat(s.path + markerSuffix)
	return record{table: string(table), hadBrokers: err == nil, source: s.path}, nil
}

func (s fileStore) read(_ context.Context, held record) (record, error) {
	return held, nil
}

func (s fileStore) write(_ context.Context, old, next record) error {
	if next.hadBrokers && !old.hadBrokers {
		if err := atomicfile.Write(s.path+markerSuffix, nil); err != nil {
			return fmt.Errorf("storing that brokers have registered: %w", err)
		}
	}
	if next.table != old.table {
		if err := atomicfile.Write(s.path, []byte(next.table)); err != nil {
			return fmt.Errorf("storing the key-value config: %w", err)
		}
	}
	return nil
}

func (s fileStore) watch(ctx context.Context, _ func() error) error {
	<-ctx.Done()
	return nil
}
