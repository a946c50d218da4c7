package roster

import (
	"os"
	"path/filepath"

	"namesrv.dev/operator/nameserver/internal/store"
)

// The roster lies beside the key-value config.
const (
	suffix       = ".roster"
	configMapKey = "kvConfig.json" + suffix
)

// Place is where a roster is kept.
type Place struct {
	roster store.Document
	// cache is this replica's own copy of a shared roster, or nil. A mount lags, and stands still with the API server.
	cache store.Document
}

// InFile keeps the roster beside the key-value file at kvPath.
func InFile(kvPath string) Place { return Place{roster: store.File(kvPath + suffix)} }

// InConfigMap keeps one roster for all replicas. kvPath is the key-value file in a mount of the ConfigMap.
func InConfigMap(configMap *store.ConfigMap, kvPath string) Place {
	place := Place{roster: configMap.Hint(configMapKey, kvPath+suffix)}
	if dir := os.Getenv("XDG_CACHE_HOME"); dir != "" {
		place.cache = store.File(filepath.Join(dir, "nameserver", "roster"))
	}
	return place
}
