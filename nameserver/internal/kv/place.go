package kv

import (
	"fmt"

	"k8s.io/client-go/rest"

	"namesrv.dev/operator/nameserver/internal/store"
)

const (
	flagSuffix   = ".had-brokers"
	stampsSuffix = ".stamps"
	tableKey     = "kvConfig.json"
	flagKey      = tableKey + flagSuffix
	// maxConfigMapTable leaves room for the flag.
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

// InConfigMap keeps the table in the ConfigMap NAMESPACE/NAME, using the pod's service account.
// mountedPath is the table's file in a mount of that ConfigMap.
func InConfigMap(namespacedName, mountedPath string) (Place, error) {
	cluster, err := rest.InClusterConfig()
	if err != nil {
		return Place{}, fmt.Errorf("kvConfigMap needs a pod with a service account token: %w", err)
	}
	return inConfigMap(cluster, namespacedName, mountedPath)
}

func inConfigMap(cluster *rest.Config, namespacedName, mountedPath string) (Place, error) {
	configMap, err := store.NewConfigMap(cluster, namespacedName)
	if err != nil {
		return Place{}, fmt.Errorf("kvConfigMap: %w", err)
	}
	return Place{
		table: configMap.Document(tableKey, mountedPath),
		flag:  configMap.Document(flagKey, mountedPath+flagSuffix), flagText: "true",
	}, nil
}

func (p Place) inConfigMap() bool { return p.stamps == nil }
