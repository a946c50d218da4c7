package tunnel

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
)

// pod has the few fields that matter here. The typed clients would cost every name server their memory.
type pod struct {
	Metadata struct{ Namespace, Name, DeletionTimestamp string }
	Status   struct{ Conditions []condition }
}

type condition struct{ Type, Status string }

func (p pod) isReady() bool {
	return p.Metadata.DeletionTimestamp == "" && slices.Contains(p.Status.Conditions, condition{"Ready", "True"})
}

func (c *Cluster) podsURL(namespace string) *url.URL {
	if namespace == "" {
		return c.api.JoinPath("api/v1/pods")
	}
	return c.api.JoinPath("api/v1/namespaces", url.PathEscape(namespace), "pods")
}

func (c *Cluster) listPods(ctx context.Context, namespace string, query url.Values) ([]pod, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.podsURL(namespace).String()+"?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Items   []pod
		Message string
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the Kubernetes API server answered %s: %s", response.Status, answer.Message)
	}
	return answer.Items, err
}
