package protocol

import (
	"fmt"

	"namesrv.dev/operator/nameserver/internal/laxjson"
)

// DecodeRoute reads the body of a reply to GetRoute, in either JSON dialect.
func DecodeRoute(body []byte) (Route, error) { return decode("route", body, readRoute) }

// DecodeClusterInfo reads the body of a reply to GetClusterInfo.
func DecodeClusterInfo(body []byte) (ClusterInfo, error) {
	return decode("cluster info", body, readClusterInfo)
}

// DecodeMemberGroup reads the body of a reply to GetMemberGroup.
func DecodeMemberGroup(body []byte) (BrokerGroup, error) {
	return decode("member group", body, func(r *laxjson.Reader) BrokerGroup {
		return readObject(r, "brokerMemberGroup", readBrokerGroup)
	})
}

// DecodeTopicList reads the body of a reply that lists topics.
func DecodeTopicList(body []byte) (TopicList, error) {
	return decode("topic list", body, readTopicList)
}

// DecodeKVTable reads the body of a reply to GetKVList or RegisterBroker.
func DecodeKVTable(body []byte) (map[string]string, error) {
	return decode("key-value table", body, func(r *laxjson.Reader) map[string]string {
		return readObject(r, "table", func(r *laxjson.Reader) map[string]string {
			return readMap(r, (*laxjson.Reader).Text)
		})
	})
}

// DecodeDataVersion reads the body of QueryDataVersion, or of its reply.
func DecodeDataVersion(body []byte) (DataVersion, error) {
	return decode("data version", body, readDataVersion)
}

// DecodeMapping reads one static mapping, as registrations carry them.
func DecodeMapping(body []byte) (Mapping, error) { return decode("mapping", body, readMapping) }

func decode[Body any](what string, body []byte, read func(*laxjson.Reader) Body) (Body, error) {
	r := laxjson.NewReader(body, laxjson.DefaultDepth)
	value := read(r)
	if err := r.End(); err != nil {
		var none Body
		return none, fmt.Errorf("bad %s: %w", what, err)
	}
	return value, nil
}

// readObject reads an object of which only one member matters.
func readObject[Value any](r *laxjson.Reader, member string, read func(*laxjson.Reader) Value) (value Value) {
	for key := range r.Object() {
		if string(key) == member {
			value = read(r)
		}
	}
	return value
}

func readMap[Value any](r *laxjson.Reader, read func(*laxjson.Reader) Value) map[string]Value {
	values := map[string]Value{}
	for key := range r.Object() {
		values[string(key)] = read(r)
	}
	return values
}

func readList[Value any](r *laxjson.Reader, read func(*laxjson.Reader) Value) (values []Value) {
	for range r.Array() {
		values = append(values, read(r))
	}
	return values
}

func readRoute(r *laxjson.Reader) (route Route) {
	for key := range r.Object() {
		switch string(key) {
		case "brokerDatas":
			route.Brokers = readList(r, readBrokerGroup)
		case "filterServerTable":
			route.FilterServers = readMap(r, (*laxjson.Reader).Texts)
		case "orderTopicConf":
			route.OrderTopicConf = r.Text()
		case "queueDatas":
			route.Queues = readList(r, readQueues)
		case "topicQueueMappingByBroker":
			route.Mappings = readMap(r, readMapping)
		}
	}
	return route
}

func readBrokerGroup(r *laxjson.Reader) BrokerGroup {
	group := BrokerGroup{Addresses: map[int64]string{}}
	for key := range r.Object() {
		switch string(key) {
		case "brokerAddrs":
			for id := range r.Object() {
				group.Addresses[r.ParseInt(id, 64)] = r.Text()
			}
		case "brokerName":
			group.Name = r.Text()
		case "cluster":
			group.Cluster = r.Text()
		case "enableActingMaster":
			group.ActingMaster = r.Bool()
		case "zoneName":
			group.Zone = r.Text()
		}
	}
	return group
}

func readQueues(r *laxjson.Reader) (queues Queues) {
	for key := range r.Object() {
		switch string(key) {
		case "brokerName":
			queues.BrokerName = r.Text()
		case "perm":
			queues.Perm = Perm(r.Int32())
		case "readQueueNums":
			queues.Read = r.Int32()
		case "topicSysFlag":
			queues.SysFlag = r.Int32()
		case "writeQueueNums":
			queues.Write = r.Int32()
		}
	}
	return queues
}

func readMapping(r *laxjson.Reader) Mapping {
	mapping := Mapping{QueueIDs: map[int32]int32{}, Scope: "__global__"}
	for key := range r.Object() {
		switch string(key) {
		case "bname":
			mapping.BrokerName = r.Text()
		case "currIdMap":
			for id := range r.Object() {
				mapping.QueueIDs[int32(r.ParseInt(id, 32))] = r.Int32()
			}
		case "dirty":
			mapping.Dirty = r.Bool()
		case "epoch":
			mapping.Epoch = r.Int64()
		case "scope":
			mapping.Scope = r.Text()
		case "topic":
			mapping.Topic = r.Text()
		case "totalQueues":
			mapping.TotalQueues = r.Int32()
		}
	}
	return mapping
}

func readClusterInfo(r *laxjson.Reader) (info ClusterInfo) {
	for key := range r.Object() {
		switch string(key) {
		case "brokerAddrTable":
			info.Brokers = readMap(r, readBrokerGroup)
		case "clusterAddrTable":
			info.Clusters = readMap(r, (*laxjson.Reader).Texts)
		}
	}
	return info
}

func readTopicList(r *laxjson.Reader) (list TopicList) {
	for key := range r.Object() {
		switch string(key) {
		case "brokerAddr":
			list.BrokerAddr = r.Text()
		case "topicList":
			list.Topics = r.Texts()
		}
	}
	return list
}

func readDataVersion(r *laxjson.Reader) (version DataVersion) {
	for key := range r.Object() {
		switch string(key) {
		case "counter":
			version.Counter = r.Int64()
		case "stateVersion":
			version.StateVersion = r.Int64()
		case "timestamp":
			version.Timestamp = r.Int64()
		}
	}
	return version
}
