package handler

import (
	"fmt"
	"strconv"

	"namesrv.dev/operator/nameserver/internal/registration"
	"namesrv.dev/operator/nameserver/protocol"
)

// fields reads a request's header fields, and keeps the first error.
type fields struct {
	protocol.Fields
	nameBytes int
	err       error
}

func (h *Handler) fields(c call) *fields {
	return &fields{Fields: c.request.Fields, nameBytes: h.Config.Get().MaxNameBytes}
}

func (f *fields) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// text returns a field that must be present, though it may be empty.
func (f *fields) text(key string) string {
	value, present := f.Lookup(key)
	if !present {
		f.fail(fmt.Errorf("the field %s is missing", key))
	}
	return string(value)
}

// name returns a field that must be present and not empty.
func (f *fields) name(key string) string {
	if f.text(key) == "" {
		f.fail(fmt.Errorf("the field %s is empty", key))
	}
	return f.optionalName(key)
}

func (f *fields) optionalName(key string) string {
	value := f.Get(key)
	if len(value) > f.nameBytes {
		f.fail(fmt.Errorf("%s: %w (%d)", key, registration.ErrNameTooLong, f.nameBytes))
	}
	return value
}

func (f *fields) number(key string) int64 {
	text := f.text(key)
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		f.fail(fmt.Errorf("the field %s is %.40q, which is not a whole number", key, text))
	}
	return number
}

func (f *fields) optionalNumber(key string, absent int64) int64 {
	if _, present := f.Lookup(key); !present {
		return absent
	}
	return f.number(key)
}
