package inquiry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

const defaultLease = 120 * time.Second

// unusedPort is the default of a second listenPort in a 5.x broker's config. A reply to one of two concurrent requests can have it.
const unusedPort = "6888"

var errStranger = errors.New("another broker has its address")

// keysRead are all that is taken from a broker's config. The rest may hold secrets.
var keysRead = []string{
	"brokerClusterName", "brokerName", "brokerId", "brokerIP1", "brokerIP2", "listenPort", "haListenPort",
	"brokerPermission", "enableSlaveActingMaster", "brokerNotActiveTimeoutMillis", "enableControllerMode",
}

// account is what a broker would register, by its config.
type account struct {
	membership.Broker
	permission protocol.Perm
	isV5       bool
	// isElected is set for a master that has its role from a controller.
	isElected bool
}

// readAccount believes only a broker that names itself as listed. Its id may have changed.
func readAccount(reply *protocol.Command, listed *membership.Listing) (account, error) {
	config := map[string]string{}
	for line := range bytes.Lines(reply.Body) { // a broker escapes nothing
		if key, value, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte("=")); slices.Contains(keysRead, string(key)) {
			config[string(key)] = string(value)
		}
	}
	id, idErr := strconv.ParseInt(config["brokerId"], 10, 64)
	permission, permissionErr := strconv.ParseInt(config["brokerPermission"], 10, 32)
	cluster, name, addr := config["brokerClusterName"], config["brokerName"], config["brokerIP1"]+":"+config["listenPort"]
	switch {
	case idErr != nil || permissionErr != nil || name == "" || config["brokerIP1"] == "" || config["listenPort"] == "":
		return account{}, errors.New("its config lacks its name, address, id or permission")
	case cluster == listed.Cluster && name == listed.Name && addr != listed.Addr && config["listenPort"] == unusedPort:
		return account{}, errors.New("its config does not name its port")
	case cluster != listed.Cluster || name != listed.Name || addr != listed.Addr:
		return account{}, fmt.Errorf("%w: %.100q of cluster %.100q, at %.100q", errStranger, name, cluster, addr)
	case id < 0:
		return account{}, errors.New("it has not been given a role yet")
	}

	a := account{permission: protocol.Perm(permission), isV5: reply.Version >= protocol.V5_0_0, Broker: membership.Broker{
		Cluster: listed.Cluster, Name: listed.Name, ID: id, Addr: listed.Addr, Zone: listed.Zone, FilterServers: listed.FilterServers,
		HAAddr: cmp.Or(config["brokerIP2"], config["brokerIP1"]) + ":" + config["haListenPort"], Lease: defaultLease,
	}}
	a.isElected = id == protocol.MasterID && config["enableControllerMode"] == "true"
	a.ActingMaster = a.isV5 && config["enableSlaveActingMaster"] == "true"
	if millis, err := strconv.ParseUint(config["brokerNotActiveTimeoutMillis"], 10, 32); a.ActingMaster && err == nil {
		a.Lease = time.Duration(millis) * time.Millisecond
	}
	return a, nil
}

// restrict does what a broker does to its topics when it registers with less than full permission.
func (a *account) restrict(topics []route.Topic) {
	const readWrite = protocol.PermRead | protocol.PermWrite
	if a.permission&readWrite == readWrite {
		return
	}
	for i := range topics {
		queues := &topics[i].Queues
		if queues.SysFlag, queues.Perm = 0, queues.Perm&a.permission; !a.isV5 {
			queues.Perm = a.permission // 4.9 does not mask, but overwrites
		}
	}
}
