package kv

import "namesrv.dev/operator/nameserver/internal/store"

const (
	flagSuffix   = ".had-brokers"
	stampsSuffix = ".stamps"
	tableKey     = "kvConfig.json"
	flagKey      = tableKey + flagSuffix
	// maxConfigMapTable leaves room for the flag. The roster gives way.
	maxConfigMapTable = store.MaxConfigMapBytes - 64
)

// Place is where a Table is kept.
type Place struct {
	table, flag store.Document
	flagText    string
	stamps      store.Document // nil in a ConfigMap, which replicas share
}

// InFile keeps the table in a file that the Java name server can read too.
func InFile(path string) Place {
	return Place{table: store.File(path), flag: store.File(path + flagSuffix), stamps: store.File(path + stampsSuffix)}
}

// InConfigMap keeps the table in a ConfigMap. mountedPath is the table's file in a mount of it.
func InConfigMap(configMap *store.ConfigMap, mountedPath string) Place {
	return Place{
		table: configMap.Document(tableKey, mountedPath),
		flag:  configMap.Document(flagKey, mountedPath+flagSuffix), flagText: "true",
	}
}

func (p Place) inConfigMap() bool { return p.stamps == nil }
