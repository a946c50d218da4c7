package kv

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/client-go/rest"
)

const (
	tableKey  = "kvConfig.json"
	markerKey = tableKey + markerSuffix
	// maxConfigMapTable is Kubernetes' limit, less room for the marker.
	maxConfigMapTable = 1<<20 - 64
	// watchLifetime bounds how long a watch that died silently can hide changes.
	watchLifetime = time.Minute
)

// configMapStore speaks plain JSON to the API server: the typed clients would cost more memory than the whole server.
type configMapStore struct {
	fileStore  // the mounted copy, for boot
	client     *http.Client
	collection string
	name       string
	label      string
}

// NewConfigMapStore keeps the table in the ConfigMap NAMESPACE/NAME, using the pod's service account.
// mountedPath is the table's file in a mount of that ConfigMap.
func NewConfigMapStore(namespacedName, mountedPath string) (Store, error) {
	cluster, err := rest.InClusterConfig()
	if err != nil {
		return nil, fmt.Errorf("kvConfigMap needs a pod with a service account token: %w", err)
	}
	return newConfigMapStore(cluster, namespacedName, mountedPath)
}

func newConfigMapStore(cluster *rest.Config, namespacedName, mountedPath string) (Store, error) {
	client, err := rest.HTTPClientFor(cluster)
	if err != nil {
		return nil, fmt.Errorf("kvConfigMap: %w", err)
	}
	namespace, name, _ := strings.Cut(namespacedName, "/")
	collection, err := url.JoinPath(cluster.Host, "api/v1/namespaces", namespace, "configmaps")
	if err != nil {
		return nil, fmt.Errorf("kvConfigMap: %w", err)
	}
	return configMapStore{fileStore{mountedPath}, client, collection, name, "ConfigMap " + namespacedName}, nil
}

// configMap has every field of the real object, so that an update drops nothing. The metadata holds the
// resourceVersion that makes the API server refuse a stale update.
type configMap struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   json.RawMessage   `json:"metadata"`
	Immutable  *bool             `json:"immutable,omitempty"`
	BinaryData json.RawMessage   `json:"binaryData,omitempty"`
	Data       map[string]string `json:"data"`
}

func (s configMapStore) read(ctx context.Context, _ record) (record, error) {
	var object configMap
	var raw []byte
	err := s.call(ctx, http.MethodGet, "/"+s.name, nil, func(body io.Reader) (err error) {
		if raw, err = io.ReadAll(body); err != nil {
			return err
		}
		return json.Unmarshal(raw, &object)
	})
	if err != nil {
		return record{}, fmt.Errorf("reading %s: %w", s.label, err)
	}
	_, hadBrokers := object.Data[markerKey]
	return record{table: object.Data[tableKey], hadBrokers: hadBrokers, source: s.label, envelope: string(raw)}, nil
}

func (s configMapStore) write(ctx context.Context, old, next record) error {
	if len(next.table) > maxConfigMapTable {
		return fmt.Errorf("%w: %d bytes, and a ConfigMap holds 1 MiB", ErrTooLarge, len(next.table))
	}
	object := configMap{Data: map[string]string{}}
	if err := json.Unmarshal([]byte(old.envelope), &object); err != nil {
		return err
	}
	if next.table != "" {
		object.Data[tableKey] = next.table
	}
	if next.hadBrokers {
		object.Data[markerKey] = "true"
	}
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	if err := s.call(ctx, http.MethodPut, "/"+s.name, body, drain); err != nil {
		return fmt.Errorf("writing %s: %w", s.label, err)
	}
	return nil
}

// watch names no resourceVersion, so the API server starts with an event for the object as it is.
func (s configMapStore) watch(ctx context.Context, changed func() error) error {
	ctx, cancel := context.WithTimeout(ctx, watchLifetime+storeTimeout)
	defer cancel()
	query := url.Values{
		"watch":          {"true"},
		"fieldSelector":  {"metadata.name=" + s.name},
		"timeoutSeconds": {fmt.Sprint(watchLifetime.Seconds())},
	}
	err := s.call(ctx, http.MethodGet, "?"+query.Encode(), nil, func(body io.Reader) error {
		for events := json.NewDecoder(body); ; {
			if err := events.Decode(&struct{}{}); err != nil {
				return err
			}
			if err := changed(); err != nil {
				return err
			}
		}
	})
	if err == io.EOF { //nolint:errorlint // Only the bare error is the stream's own end.
		return nil
	}
	return fmt.Errorf("watching %s: %w", s.label, err)
}

func (s configMapStore) call(ctx context.Context, method, suffix string, body []byte, consume func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, method, s.collection+suffix, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return fmt.Errorf("the Kubernetes API server cannot be reached: %w", errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
		return consume(response.Body)
	case http.StatusConflict:
		return errConflict
	}
	var status struct{ Message string }
	_ = json.NewDecoder(response.Body).Decode(&status) // The status line says enough if there is no message.
	return fmt.Errorf("the Kubernetes API server answered %s: %s", response.Status, status.Message)
}

func drain(body io.Reader) error {
	_, err := io.Copy(io.Discard, body)
	return err
}
