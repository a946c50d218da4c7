package registration

import (
	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/protocol"
)

func (d *decoder) readBody(r *laxjson.Reader) {
	for key := range r.Object() {
		switch string(key) {
		case "filterServerList":
			d.readFilterServers(r)
		case "topicConfigSerializeWrapper":
			d.readWrapper(r)
		}
	}
}

func (d *decoder) readWrapper(r *laxjson.Reader) {
	for key := range r.Object() {
		var err error
		switch string(key) {
		case "dataVersion":
			d.body.Version, err = protocol.DecodeDataVersion(r.Raw())
		case "topicConfigTable":
			d.readTopics(r)
		case "topicQueueMappingInfoMap":
			d.readMappings(r, protocol.DecodeMapping)
		case "topicQueueMappingDetailMap":
			if d.answer {
				d.readMappings(r, decodeMappingDetail)
			}
		}
		r.Check(err)
	}
}

func (d *decoder) readTopics(r *laxjson.Reader) {
	rest := r.Rest()
	if d.known.Size > 0 {
		if d.recognise(rest) {
			r.Advance(d.known.Size)
		} else {
			r.Fail(errUnknownTable)
		}
		return
	}
	start := r.Offset()
	d.body.Topics = d.body.Topics[:0]
	var seen stencils
	for range r.Object() {
		r.Check(d.addTopic(seen.readTopic(r)))
	}
	d.fingerprint(rest[:r.Offset()-start])
}

func (d *decoder) readMappings(r *laxjson.Reader, decode func([]byte) (protocol.Mapping, error)) {
	for topic := range r.Object() {
		mapping, err := decode(r.Raw())
		r.Check(err)
		r.Check(d.addMapping(string(topic), mapping))
	}
}
