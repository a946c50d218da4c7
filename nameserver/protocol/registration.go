package protocol

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"namesrv.dev/operator/nameserver/internal/laxjson"
)

// TopicConfig is one topic as its broker reports it.
type TopicConfig struct {
	Name        string
	ReadQueues  int32
	WriteQueues int32
	Perm        Perm
	// SysFlag is lost in a compressed registration, which has no place for it.
	SysFlag int32
}

// Registration is the body of RegisterBroker.
type Registration struct {
	DataVersion DataVersion
	// MappingDataVersion means nothing to a name server. 5.x brokers stamp it anew in every body.
	MappingDataVersion DataVersion
	Topics             []TopicConfig
	Mappings           []Mapping
	FilterServers      []string
}

// Checksum returns the value of the bodyCrc32 field for a body, as it is sent.
func Checksum(body []byte) int32 { return int32(crc32.ChecksumIEEE(body) & 0x7fffffff) }

// Encode returns the plain body, laid out as a 5.x broker does it.
func (r *Registration) Encode() []byte {
	body := laxjson.AppendStrings([]byte(`{"filterServerList":`), r.FilterServers)
	body = fmt.Appendf(body, `,"topicConfigSerializeWrapper":{"dataVersion":%s,"mappingDataVersion":%s,"topicConfigTable":{`,
		marshal(r.DataVersion), marshal(r.MappingDataVersion))
	for _, topic := range r.Topics {
		body = laxjson.AppendString(body, topic.Name)
		body = laxjson.AppendInt(body, `:{"attributes":{},"order":false,"perm":`, int32(topic.Perm))
		body = laxjson.AppendInt(body, `,"readQueueNums":`, topic.ReadQueues)
		body = laxjson.AppendString(append(body, `,"topicFilterType":"SINGLE_TAG","topicName":`...), topic.Name)
		body = laxjson.AppendInt(body, `,"topicSysFlag":`, topic.SysFlag)
		body = append(laxjson.AppendInt(body, `,"writeQueueNums":`, topic.WriteQueues), "},"...)
	}
	body = append(laxjson.Close(body, '}'), `,"topicQueueMappingDetailMap":{},"topicQueueMappingInfoMap":{`...)
	for _, mapping := range r.Mappings {
		body = fmt.Appendf(laxjson.AppendString(body, mapping.Topic), ":%s,", marshal(mapping))
	}
	return append(laxjson.Close(body, '}'), "}}"...)
}

// EncodeCompressed returns the body that goes with the field compressed=true.
func (r *Registration) EncodeCompressed() []byte {
	plain := appendCounted(nil, marshal(r.DataVersion))
	plain = binary.BigEndian.AppendUint32(plain, uint32(len(r.Topics)))
	for _, t := range r.Topics {
		// Without the attributes that 5.x may append: 4.9 would drop the topic for them.
		plain = appendCounted(plain, fmt.Appendf(nil, "%s %d %d %d SINGLE_TAG", t.Name, t.ReadQueues, t.WriteQueues, t.Perm))
	}
	plain = appendCounted(plain, laxjson.AppendStrings(nil, r.FilterServers))
	plain = binary.BigEndian.AppendUint32(plain, uint32(len(r.Mappings)))
	for _, mapping := range r.Mappings {
		plain = appendCounted(plain, marshal(mapping))
	}

	var body bytes.Buffer
	deflater := zlib.NewWriter(&body)
	_, _ = deflater.Write(plain) // a bytes.Buffer cannot fail
	_ = deflater.Close()
	return body.Bytes()
}

func marshal[Body DataVersion | Mapping](body Body) []byte {
	text, _ := json.Marshal(body) // these types always encode
	return text
}
