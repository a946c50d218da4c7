// Package request is the one table of request codes: who may send each, and how it is to be treated.
package request

import (
	"iter"
	"maps"

	"namesrv.dev/operator/nameserver/protocol"
)

// Rule describes the requests of one code. The zero Rule is open to nobody.
type Rule struct {
	// Kind names the request in metrics and in the audit log.
	Kind    string
	Senders Senders
	// OpenToOwnBroker is set if the connection that holds a registration may send it too, unsigned, for that broker.
	OpenToOwnBroker bool
	// OpenToOutsiders is set if a gateway passes it on. Its reply must hold no inside address that the gateway does not rewrite.
	OpenToOutsiders bool
	// ToEveryReplica is set if a sidecar must send it to all replicas, and not to one.
	ToEveryReplica bool
	// ReadsRoutes is set if an incomplete table would make the answer wrong.
	ReadsRoutes bool
	// Bulky is set if the reply can take long to build.
	Bulky bool
	// Waits is set if it goes to a disk or over the network.
	Waits bool
	// LargeBody is set if its body may be as large as a frame.
	LargeBody bool
	// NamesNoCaller is set if its sender is not recorded: a look at the callers must not change them,
	// and a sidecar unregisters in a broker's name.
	NamesNoCaller bool
	// Audited lists the fields to log. It is non-nil for an admin's write.
	Audited []string
}

var rules = map[protocol.Code]Rule{
	protocol.RegisterBroker:   {Kind: "register_broker", Senders: Brokers, ToEveryReplica: true, LargeBody: true},
	protocol.UnregisterBroker: {Kind: "unregister_broker", Senders: Brokers, ToEveryReplica: true, NamesNoCaller: true},
	protocol.QueryDataVersion: {Kind: "query_data_version", Senders: Brokers, ToEveryReplica: true},
	protocol.BrokerHeartbeat:  {Kind: "heartbeat", Senders: Brokers, ToEveryReplica: true},

	protocol.GetRoute:                  {Kind: "get_route", Senders: Anyone, OpenToOutsiders: true, ReadsRoutes: true},
	protocol.GetClusterInfo:            {Kind: "get_cluster_info", Senders: Anyone, OpenToOutsiders: true, ReadsRoutes: true},
	protocol.GetMemberGroup:            {Kind: "get_member_group", Senders: Anyone, ReadsRoutes: true},
	protocol.GetAllTopics:              listTopics,
	protocol.GetTopicsByCluster:        listTopics,
	protocol.GetSystemTopics:           listTopics,
	protocol.GetUnitTopics:             listTopics,
	protocol.GetHasUnitSubTopics:       listTopics,
	protocol.GetHasUnitSubUnunitTopics: listTopics,

	protocol.WipeWritePerm: {Kind: "wipe_write_perm", Senders: Admins, ToEveryReplica: true, Audited: []string{"brokerName"}},
	protocol.AddWritePerm:  {Kind: "add_write_perm", Senders: Admins, ToEveryReplica: true, Audited: []string{"brokerName"}},
	protocol.DeleteTopic:   {Kind: "delete_topic", Senders: Admins, ToEveryReplica: true, Audited: []string{"topic", "clusterName"}},
	protocol.RegisterTopic: {Kind: "register_topic", Senders: Brokers | Admins, ToEveryReplica: true, Audited: []string{"topic"}},

	DrainBroker:   {Kind: "drain", Senders: Admins, OpenToOwnBroker: true, ToEveryReplica: true, Waits: true, Audited: []string{"brokerName", Hold, OwnPort}},
	UndrainBroker: {Kind: "undrain", Senders: Admins, ToEveryReplica: true, Waits: true, Audited: []string{"brokerName"}},
	HandOver:      {Kind: "hand_over", Senders: Admins, OpenToOwnBroker: true, ToEveryReplica: true, Waits: true, Audited: []string{"brokerName"}},
	WatchOwnDrain: {Kind: "inspect", Senders: Admins, OpenToOwnBroker: true, ToEveryReplica: true, Waits: true, NamesNoCaller: true},

	protocol.GetKVConfig:    {Kind: "get_kv", Senders: Anyone, OpenToOutsiders: true},
	protocol.GetKVList:      {Kind: "list_kv", Senders: Anyone, OpenToOutsiders: true, Bulky: true},
	protocol.PutKVConfig:    {Kind: "put_kv", Senders: Admins, ToEveryReplica: true, Waits: true, Audited: []string{"namespace", "key"}},
	protocol.DeleteKVConfig: {Kind: "delete_kv", Senders: Admins, ToEveryReplica: true, Waits: true, Audited: []string{"namespace", "key"}},

	ExportKV: {Kind: "list_kv", Senders: Anyone, Bulky: true},
	ImportKV: {Kind: "import_kv", Senders: Admins, ToEveryReplica: true, Waits: true, LargeBody: true, Audited: []string{ImportMode, "entries"}},

	Inspect: {Kind: "inspect", Senders: Anyone, Waits: true, NamesNoCaller: true},

	protocol.GetConfig:    {Kind: "get_config", Senders: Anyone},
	protocol.UpdateConfig: {Kind: "update_config", Senders: Admins, ToEveryReplica: true, Waits: true, Audited: []string{"changes"}},
}

var listTopics = Rule{Kind: "list_topics", Senders: Anyone, OpenToOutsiders: true, ReadsRoutes: true, Bulky: true}

// RuleFor returns the zero Rule for a code that neither port serves.
func RuleFor(code protocol.Code) Rule {
	if rule, isListed := rules[code]; isListed {
		return rule
	}
	return controllerRules[code]
}

// Rules returns the table of the name server's port, in no order.
func Rules() iter.Seq2[protocol.Code, Rule] { return maps.All(rules) }

// Kinds returns the Kind of each code on the name server's port.
func Kinds() map[protocol.Code]string { return kindsOf(rules) }

// OutsiderKinds is Kinds for a gateway's port.
func OutsiderKinds() map[protocol.Code]string {
	kinds := Kinds()
	maps.DeleteFunc(kinds, func(code protocol.Code, _ string) bool { return !rules[code].OpenToOutsiders })
	return kinds
}

func kindsOf(rules map[protocol.Code]Rule) map[protocol.Code]string {
	kinds := map[protocol.Code]string{}
	for code, rule := range rules {
		kinds[code] = rule.Kind
	}
	return kinds
}
