package registration

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

const zlibFirstByte = 0x78

var errCutShort = errors.New("a length runs past the end")

func inflate(body []byte, limit int) ([]byte, error) {
	inflater, err := zlib.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("bad compressed body: %w", err)
	}
	data, err := io.ReadAll(io.LimitReader(inflater, int64(limit)+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("bad compressed body: %w", err)
	case len(data) > limit:
		return nil, fmt.Errorf("%w (%d)", ErrInflatedTooLarge, limit)
	}
	return data, nil
}

// packed is the unread rest of an inflated body: counts, and items that follow their length.
type packed []byte

func (p *packed) count() (int, error) {
	if len(*p) < 4 {
		return 0, errCutShort
	}
	count := int(binary.BigEndian.Uint32(*p))
	*p = (*p)[4:]
	return count, nil
}

func (p *packed) item(read func(item []byte) error) error {
	size, err := p.count()
	if err != nil || size > len(*p) {
		return errCutShort
	}
	item := (*p)[:size]
	*p = (*p)[size:]
	return read(item)
}

func (p *packed) list(read func(item []byte) error) error {
	count, err := p.count()
	for ; count > 0 && err == nil; count-- {
		err = p.item(read)
	}
	return err
}

func (d *decoder) decodePacked() error {
	rest := packed(d.data)
	if err := rest.item(d.unpackVersion); err != nil {
		return err
	}
	if err := d.unpackTopics(&rest); err != nil {
		return err
	}
	if err := rest.item(d.unpackFilterServers); err != nil || d.version < protocol.V5_0_0 {
		return err
	}
	return rest.list(d.unpackMapping)
}

func (d *decoder) unpackVersion(item []byte) (err error) {
	d.body.Version, err = protocol.DecodeDataVersion(item)
	return err
}

func (d *decoder) unpackTopics(rest *packed) error {
	table := *rest
	if d.known.Size > 0 {
		if !d.recognise(table) {
			return errUnknownTable
		}
		*rest = table[d.known.Size:]
		return nil
	}
	err := rest.list(d.unpackTopic)
	d.fingerprint(table[:len(table)-len(*rest)])
	return err
}

// unpackTopic reads "name readQueues writeQueues perm", and leaves whatever follows.
func (d *decoder) unpackTopic(item []byte) error {
	name, rest, _ := bytes.Cut(item, []byte(" "))
	var numbers [3]int32
	for i := range numbers {
		var word []byte
		word, rest, _ = bytes.Cut(rest, []byte(" "))
		number, err := strconv.ParseInt(string(word), 10, 32)
		if err != nil {
			return fmt.Errorf("bad topic %.60q", item)
		}
		numbers[i] = int32(number)
	}
	queues := route.Queues{Read: numbers[0], Write: numbers[1], Perm: protocol.Perm(numbers[2])}
	return d.addTopic(route.Topic{Name: laxjson.ValidUTF8(name), Queues: queues})
}

func (d *decoder) unpackFilterServers(item []byte) error {
	r := laxjson.NewReader(item, d.limits.Nesting)
	d.readFilterServers(r)
	return r.End()
}

func (d *decoder) unpackMapping(item []byte) error {
	mapping, err := protocol.DecodeMapping(item)
	if err != nil {
		return err
	}
	return d.addMapping(mapping.Topic, mapping)
}
