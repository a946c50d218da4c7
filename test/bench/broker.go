package main

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// broker sends what a 5.x broker does. It is no client.Registrar, because the benchmark must
// choose when each body is built and when it is sent.
type broker struct {
	cluster       *cluster
	name, address string
	// number is its group's in the cluster, and id its own in the group.
	number  int
	id      int64
	conn    *client.Conn
	changes int64
}

func (b *broker) request(code protocol.Code) *protocol.Command {
	request := &protocol.Command{Code: code}
	request.Fields.Set("clusterName", b.cluster.name)
	request.Fields.Set("brokerName", b.name)
	request.Fields.Set("brokerAddr", b.address)
	request.Fields.Set("brokerId", fmt.Sprint(b.id))
	return request
}

// body is never the same twice: the mapping version has the time in it.
func (b *broker) body() []byte {
	empty := protocol.Registration{
		DataVersion:        protocol.DataVersion{Counter: b.changes, Timestamp: 1_700_000_000_000 + b.changes},
		MappingDataVersion: protocol.DataVersion{Timestamp: time.Now().UnixMilli()},
	}
	const table = `"topicConfigTable":{`
	before, after, _ := bytes.Cut(empty.Encode(), []byte(table))
	topics := b.cluster.topics
	body := append(append(make([]byte, 0, 240*len(topics)), before...), table...)
	for i, text := range b.cluster.encoded()[:len(topics)-1] {
		if topics[i].lacking>>(b.number%64)&1 == 0 {
			body = append(append(body, text...), ',')
		}
	}
	return append(new(b.lastTopic()).appendTo(body), after...)
}

func (b *broker) registration() *protocol.Command {
	request := b.request(protocol.RegisterBroker)
	request.Body = b.body()
	request.Fields.Set("haServerAddr", b.address)
	request.Fields.Set("compressed", "false")
	request.Fields.Set("enableActingMaster", "false")
	request.Fields.Set("bodyCrc32", strconv.Itoa(int(protocol.Checksum(request.Body))))
	return request
}

// changedRegistration has a new data version, and one topic with another number of queues.
func (b *broker) changedRegistration() *protocol.Command {
	b.changes++
	return b.registration()
}

func (b *broker) lastTopic() topic {
	last := b.cluster.topics[len(b.cluster.topics)-1]
	last.ReadQueues += int32(b.changes % 8)
	return last
}

func (b *broker) send(request *protocol.Command) error {
	_, err := call(b.conn, request)
	return err
}
