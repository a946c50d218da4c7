package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"namesrv.dev/operator/nameserver/protocol"
)

// Route returns a topic's route, sorted by broker name, or ErrNotFound.
func (c *Client) Route(ctx context.Context, topic string) (protocol.Route, error) {
	route, err := read(ctx, c, newRequest(protocol.GetRoute, fields{"topic": topic}), protocol.DecodeRoute)
	slices.SortFunc(route.Brokers, func(a, b protocol.BrokerGroup) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(route.Queues, func(a, b protocol.Queues) int { return strings.Compare(a.BrokerName, b.BrokerName) })
	return route, err
}

// ClusterInfo returns every broker group and cluster.
func (c *Client) ClusterInfo(ctx context.Context) (protocol.ClusterInfo, error) {
	return read(ctx, c, newRequest(protocol.GetClusterInfo, nil), protocol.DecodeClusterInfo)
}

// Topics returns the topics of a cluster, or of all clusters if it is "", sorted.
func (c *Client) Topics(ctx context.Context, cluster string) ([]string, error) {
	request := newRequest(protocol.GetAllTopics, nil)
	if cluster != "" {
		request = newRequest(protocol.GetTopicsByCluster, fields{"cluster": cluster})
	}
	list, err := read(ctx, c, request, protocol.DecodeTopicList)
	slices.Sort(list.Topics)
	return list.Topics, err
}

// GetKV returns one value of the key-value config, or ErrNotFound.
func (c *Client) GetKV(ctx context.Context, namespace, key string) (string, error) {
	reply, err := c.Call(ctx, newRequest(protocol.GetKVConfig, fields{"namespace": namespace, "key": key}))
	if err != nil {
		return "", err
	}
	return reply.Fields.Get("value"), nil
}

// ListKV returns a namespace of the key-value config, or ErrNotFound.
func (c *Client) ListKV(ctx context.Context, namespace string) (map[string]string, error) {
	return read(ctx, c, newRequest(protocol.GetKVList, fields{"namespace": namespace}), protocol.DecodeKVTable)
}

// WriteResult is how a write went at one server. A write goes to every server; it returns one
// result for each, sorted by address, and an error that joins their failures.
type WriteResult struct {
	Address string
	// Topics counts the topics that a change of write permission covered.
	Topics int
	Err    error
}

// PutKV sets one value of the key-value config.
func (c *Client) PutKV(ctx context.Context, namespace, key, value string) ([]WriteResult, error) {
	return c.write(ctx, newRequest(protocol.PutKVConfig, fields{"namespace": namespace, "key": key, "value": value}))
}

// DeleteKV removes one value of the key-value config.
func (c *Client) DeleteKV(ctx context.Context, namespace, key string) ([]WriteResult, error) {
	return c.write(ctx, newRequest(protocol.DeleteKVConfig, fields{"namespace": namespace, "key": key}))
}

// WipeWritePerm steers producers away from a broker group, until the group's topics next change.
func (c *Client) WipeWritePerm(ctx context.Context, brokerName string) ([]WriteResult, error) {
	return c.write(ctx, newRequest(protocol.WipeWritePerm, fields{"brokerName": brokerName}))
}

// RestoreWritePerm makes every topic of a broker group readable and writable.
func (c *Client) RestoreWritePerm(ctx context.Context, brokerName string) ([]WriteResult, error) {
	return c.write(ctx, newRequest(protocol.AddWritePerm, fields{"brokerName": brokerName}))
}

// DeleteTopic removes a topic's route in a cluster, or in all clusters if it is "".
// A broker that still has the topic brings it back with its next registration.
func (c *Client) DeleteTopic(ctx context.Context, topic, cluster string) ([]WriteResult, error) {
	request := newRequest(protocol.DeleteTopic, fields{"topic": topic})
	if cluster != "" {
		request.Fields.Set("clusterName", cluster)
	}
	return c.write(ctx, request)
}

type fields map[string]string

func newRequest(code protocol.Code, fields fields) *protocol.Command {
	request := &protocol.Command{Code: code, Language: protocol.LanguageGo}
	for key, value := range fields {
		request.Fields.Set(key, value)
	}
	return request
}

func read[Body any](ctx context.Context, c *Client, request *protocol.Command, decode func([]byte) (Body, error)) (Body, error) {
	reply, err := c.Call(ctx, request)
	if err != nil {
		var none Body
		return none, err
	}
	return decode(reply.Body)
}

func (c *Client) write(ctx context.Context, request *protocol.Command) (results []WriteResult, err error) {
	for result := range c.Broadcast(ctx, request) {
		results = append(results, WriteResult{Address: result.Address, Topics: topicCount(result.Reply), Err: result.Err})
		err = errors.Join(err, result.failure())
	}
	slices.SortFunc(results, func(a, b WriteResult) int { return strings.Compare(a.Address, b.Address) })
	return results, err
}

// topicCount is zero for a reply that has no count.
func topicCount(reply *protocol.Command) int {
	if reply == nil {
		return 0
	}
	count, _ := strconv.Atoi(cmp.Or(reply.Fields.Get("wipeTopicCount"), reply.Fields.Get("addTopicCount")))
	return count
}
