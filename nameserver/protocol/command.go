// Package protocol is RocketMQ's remoting protocol, as far as name servers speak it:
// frames, their two header encodings, and the bodies.
package protocol

import (
	"bytes"
	"slices"
)

// Encoding is the form of a frame's header.
type Encoding uint8

// The header encodings.
const (
	JSON   Encoding = 0
	Binary Encoding = 1
)

// Flag marks replies, and requests that want none.
type Flag int32

// The flag bits.
const (
	FlagReply  Flag = 1
	FlagOneWay Flag = 2
)

// Command is one request or reply.
type Command struct {
	Encoding Encoding
	Language Language
	Code     Code
	Version  Version
	// Opaque pairs a reply with its request.
	Opaque int32
	Flag   Flag
	Remark string
	Fields Fields
	Body   []byte
}

// IsReply reports whether c answers a request.
func (c *Command) IsReply() bool { return c.Flag&FlagReply != 0 }

// IsOneWay reports whether c is a request that must not be answered.
func (c *Command) IsOneWay() bool { return c.Flag&FlagOneWay != 0 }

// Clone returns a copy that shares no memory with c.
func (c *Command) Clone() *Command {
	clone := *c
	clone.Body = bytes.Clone(c.Body)
	clone.Fields = slices.Clone(c.Fields)
	for i, field := range c.Fields {
		clone.Fields[i] = Field{bytes.Clone(field.Key), bytes.Clone(field.Value)}
	}
	return &clone
}

// Field is one of a header's extFields. It holds bytes so that decoding need not copy.
type Field struct{ Key, Value []byte }

// Fields are a header's extFields. If a key repeats, the last one counts.
type Fields []Field

// Lookup returns a field's value, and whether it is present.
func (f Fields) Lookup(key string) ([]byte, bool) {
	for i := len(f) - 1; i >= 0; i-- {
		if string(f[i].Key) == key {
			return f[i].Value, true
		}
	}
	return nil, false
}

// Get returns a field's value, or "" if it is absent.
func (f Fields) Get(key string) string {
	value, _ := f.Lookup(key)
	return string(value)
}

// Bool reports whether a field is "true", in any case.
func (f Fields) Bool(key string) bool {
	value, _ := f.Lookup(key)
	return bytes.EqualFold(value, []byte("true"))
}

// Set gives a field its value.
func (f *Fields) Set(key, value string) {
	*f = slices.DeleteFunc(*f, func(field Field) bool { return string(field.Key) == key })
	*f = append(*f, Field{[]byte(key), []byte(value)})
}
