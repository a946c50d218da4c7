package registration

import (
	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/protocol"
)

// decodeMappingDetail works out what a broker registers from the mapping that it stores:
// the logical queues whose latest home is this broker.
func decodeMappingDetail(body []byte) (protocol.Mapping, error) {
	stored, err := protocol.DecodeMapping(body)
	if err != nil {
		return stored, err
	}
	mapping := protocol.Mapping{
		BrokerName: stored.BrokerName, Epoch: stored.Epoch, Topic: stored.Topic, TotalQueues: stored.TotalQueues,
		QueueIDs: map[int32]int32{}, Scope: "__global__", // a broker registers neither its scope nor its dirty mark
	}
	r := laxjson.NewReader(body, laxjson.DefaultDepth)
	for key := range r.Object() {
		if string(key) != "hostedQueues" {
			continue
		}
		for logical := range r.Object() {
			id := int32(r.ParseInt(logical, 32))
			if broker, queue := readLatestHome(r); broker == mapping.BrokerName {
				mapping.QueueIDs[id] = queue
			}
		}
	}
	return mapping, r.End()
}

func readLatestHome(r *laxjson.Reader) (broker string, queue int32) {
	for range r.Array() {
		for key := range r.Object() {
			switch string(key) {
			case "bname":
				broker = r.Text()
			case "queueId":
				queue = r.Int32()
			}
		}
	}
	return broker, queue
}
