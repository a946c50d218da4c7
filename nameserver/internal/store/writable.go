package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"syscall"
)

func (f file) CheckWritable(context.Context, Content) error {
	const write = 2
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	for _, needed := range []string{path, filepath.Dir(path)} {
		if err := syscall.Access(needed, write); err != nil {
			return fmt.Errorf("%s: %w", needed, err)
		}
	}
	return nil
}

func (k configMapKey) CheckWritable(ctx context.Context, held Content) error {
	var stored object
	if err := json.Unmarshal([]byte(held.object), &stored); err != nil {
		return err
	}
	if stored.Immutable != nil && *stored.Immutable {
		return fmt.Errorf("%s is immutable", k.label)
	}
	_, err := k.exchange(ctx, http.MethodPut, "?dryRun=All", []byte(held.object))
	if err != nil && !errors.Is(err, ErrConflict) {
		return fmt.Errorf("writing %s: %w", k.label, err)
	}
	return nil
}
