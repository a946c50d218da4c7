package route

import (
	"strconv"

	"github.com/cespare/xxhash/v2"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/protocol"
)

// Dialect is how numeric keys are written.
type Dialect uint8

// Legacy writes them bare, which old Go clients depend on. Standard is JSON.
const (
	Legacy Dialect = iota
	Standard
)

var dialects = [...]Dialect{Legacy, Standard}

func (d Dialect) appendKey(dst []byte, key int64) []byte {
	if d == Standard {
		return append(laxjson.AppendInt(dst, `"`, key), `":`...)
	}
	return append(strconv.AppendInt(dst, key, 10), ':')
}

// encodedGroup holds a group's parts of a reply. Whole members of a list end in a comma.
type encodedGroup struct {
	brokerData [len(dialects)][]byte
	// promoted is brokerData with the leader as id 0. It is set only while a slave may act.
	promoted      [len(dialects)][]byte
	queuesStart   []byte
	filterServers []byte
	digest        uint64
}

func (g *group) encode() {
	g.encoded = encodedGroup{queuesStart: append(laxjson.AppendString([]byte(`{"brokerName":`), g.name), ',')}
	for _, dialect := range dialects {
		g.encoded.brokerData[dialect] = g.encodeBrokerData(dialect, g.leader().ID)
		if g.actingMaster && !g.hasMaster() {
			g.encoded.promoted[dialect] = g.encodeBrokerData(dialect, protocol.MasterID)
		}
	}
	for _, m := range g.members {
		if len(m.FilterServers) > 0 {
			text := append(laxjson.AppendString(g.encoded.filterServers, m.Addr), ':')
			g.encoded.filterServers = append(laxjson.AppendStrings(text, m.FilterServers), ',')
		}
	}
	g.encoded.digest = xxhash.Sum64(g.encoded.brokerData[Legacy]) + xxhash.Sum64(g.encoded.filterServers)
}

func (g *group) encodeBrokerData(dialect Dialect, leaderID int64) []byte {
	text := g.appendAddresses([]byte(`{"brokerAddrs":`), dialect, leaderID)
	text = laxjson.AppendString(append(text, `,"brokerName":`...), g.name)
	text = laxjson.AppendString(append(text, `,"cluster":`...), g.cluster)
	text = strconv.AppendBool(append(text, `,"enableActingMaster":`...), g.actingMaster)
	if g.zone != "" {
		text = laxjson.AppendString(append(text, `,"zoneName":`...), g.zone)
	}
	return append(text, "},"...)
}

func (g *group) appendAddresses(dst []byte, dialect Dialect, leaderID int64) []byte {
	dst = append(dst, '{')
	for i, m := range g.members {
		id := m.ID
		if i == 0 {
			id = leaderID
		}
		dst = append(laxjson.AppendString(dialect.appendKey(dst, id), m.Addr), ',')
	}
	return laxjson.Close(dst, '}')
}
