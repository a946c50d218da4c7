package protocol

// Perm is a set of permissions on a topic's queues.
type Perm int32

// The permission bits.
const (
	PermInherit Perm = 1
	PermWrite   Perm = 2
	PermRead    Perm = 4
)

// MasterID is the broker id of a group's master.
const MasterID = 0

// Route says which brokers hold a topic. It is the body of the reply to GetRoute.
//
// This and the other bodies are written with encoding/json, whose output RocketMQ reads.
// What RocketMQ writes is not always JSON: read it with the Decode functions.
type Route struct {
	Brokers []BrokerGroup `json:"brokerDatas"`
	// FilterServers is keyed by broker address.
	FilterServers map[string][]string `json:"filterServerTable"`
	// OrderTopicConf is "brokerName:queueCount;...", for an ordered topic.
	OrderTopicConf string   `json:"orderTopicConf,omitempty"`
	Queues         []Queues `json:"queueDatas"`
	// Mappings is keyed by broker name, and set only for a static topic.
	Mappings map[string]Mapping `json:"topicQueueMappingByBroker,omitempty"`
}

// BrokerGroup is a master and its slaves, which share a name.
type BrokerGroup struct {
	// Addresses is keyed by broker id.
	Addresses    map[int64]string `json:"brokerAddrs"`
	Name         string           `json:"brokerName"`
	Cluster      string           `json:"cluster"`
	ActingMaster bool             `json:"enableActingMaster"`
	Zone         string           `json:"zoneName,omitempty"`
}

// Queues describes a topic's queues on one broker group.
type Queues struct {
	BrokerName string `json:"brokerName"`
	Perm       Perm   `json:"perm"`
	Read       int32  `json:"readQueueNums"`
	SysFlag    int32  `json:"topicSysFlag"`
	Write      int32  `json:"writeQueueNums"`
}

// Mapping places some logical queues of a static topic on one broker group.
type Mapping struct {
	BrokerName string `json:"bname"`
	// QueueIDs maps logical queue ids to physical ones.
	QueueIDs    map[int32]int32 `json:"currIdMap"`
	Dirty       bool            `json:"dirty"`
	Epoch       int64           `json:"epoch"`
	Scope       string          `json:"scope"`
	Topic       string          `json:"topic"`
	TotalQueues int32           `json:"totalQueues"`
}

// ClusterInfo is the body of the reply to GetClusterInfo.
type ClusterInfo struct {
	// Brokers is keyed by broker name.
	Brokers map[string]BrokerGroup `json:"brokerAddrTable"`
	// Clusters lists the broker names of each cluster.
	Clusters map[string][]string `json:"clusterAddrTable"`
}

// TopicList is the body of the replies that list topics.
type TopicList struct {
	BrokerAddr string   `json:"brokerAddr,omitempty"`
	Topics     []string `json:"topicList"`
}

// DataVersion names a state of a broker's topics. Versions are equal or not; they have no order.
type DataVersion struct {
	Counter int64 `json:"counter"`
	// StateVersion rises when the group elects a master.
	StateVersion int64 `json:"stateVersion"`
	Timestamp    int64 `json:"timestamp"`
}
