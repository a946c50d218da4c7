package protocol

import (
	"encoding/binary"
	"errors"

	"namesrv.dev/operator/nameserver/internal/laxjson"
)

// fixedHeaderSize covers code, language, version, opaque and flag.
const fixedHeaderSize = 13

var errShortHeader = errors.New("a length runs past the header's end")

func (c *Command) decodeBinaryHeader(header []byte) error {
	if len(header) < fixedHeaderSize {
		return errShortHeader
	}
	c.Code = Code(int16(binary.BigEndian.Uint16(header)))
	c.Language = Language(header[2])
	c.Version = Version(int16(binary.BigEndian.Uint16(header[3:])))
	c.Opaque = int32(binary.BigEndian.Uint32(header[5:]))
	c.Flag = Flag(binary.BigEndian.Uint32(header[9:]))

	remark, rest, hasRemark := cutCounted(header[fixedHeaderSize:], 4)
	fields, _, hasFields := cutCounted(rest, 4)
	if !hasRemark || !hasFields {
		return errShortHeader
	}
	c.Remark = string(laxjson.ValidUTF8(remark))
	return c.decodeBinaryFields(fields)
}

func (c *Command) decodeBinaryFields(fields []byte) error {
	for len(fields) > 0 {
		key, rest, hasKey := cutCounted(fields, 2)
		value, rest, hasValue := cutCounted(rest, 4)
		switch {
		case !hasKey || !hasValue:
			return errShortHeader
		case len(c.Fields) == maxFields:
			return errTooManyFields
		case len(value) > 0: // Java reads an empty string as null
			c.Fields = append(c.Fields, Field{laxjson.ValidUTF8(key), laxjson.ValidUTF8(value)})
		}
		fields = rest
	}
	return nil
}

// cutCounted cuts off bytes that are preceded by their count, itself width bytes long.
func cutCounted(data []byte, width int) (value, rest []byte, ok bool) {
	if len(data) < width {
		return nil, nil, false
	}
	var size uint64
	for _, b := range data[:width] {
		size = size<<8 | uint64(b)
	}
	if data = data[width:]; size > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:size:size], data[size:], true
}

func appendCounted(dst, value []byte) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(value))), value...)
}

func (c *Command) appendBinaryHeader(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(c.Code))
	dst = append(dst, byte(c.Language))
	dst = binary.BigEndian.AppendUint16(dst, uint16(c.Version))
	dst = binary.BigEndian.AppendUint32(dst, uint32(c.Opaque))
	dst = binary.BigEndian.AppendUint32(dst, uint32(c.Flag))
	dst = appendCounted(dst, []byte(c.Remark))

	var fields []byte
	for _, field := range c.Fields {
		fields = append(binary.BigEndian.AppendUint16(fields, uint16(len(field.Key))), field.Key...)
		fields = appendCounted(fields, field.Value)
	}
	return appendCounted(dst, fields)
}
