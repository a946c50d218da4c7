// Package laxjson reads and writes the JSON that RocketMQ speaks.
//
// Its peers use fastjson, which writes numeric keys bare, and reads single quotes, bare
// names, stray commas and numbers in strings. encoding/json accepts none of that.
package laxjson

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strconv"
)

// DefaultDepth is far deeper than any body that RocketMQ sends.
const DefaultDepth = 32

// ErrTooDeep reports nesting beyond the reader's limit.
var ErrTooDeep = errors.New("nested too deeply")

// Reader pulls values from a document. After the first error every call returns a zero
// value, so callers check once, with End.
type Reader struct {
	data      []byte
	pos       int
	depthLeft int
	err       error
}

// NewReader reads data, which may nest maxDepth deep.
func NewReader(data []byte, maxDepth int) *Reader {
	return &Reader{data: data, depthLeft: maxDepth}
}

// End returns the first error, or one for anything that follows the document.
func (r *Reader) End() error {
	if r.peek(); r.pos < len(r.data) {
		r.unexpected("the end")
	}
	return r.err
}

// Fail stops the reader, for a value that is well formed but unacceptable.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = fmt.Errorf("at byte %d: %w", r.pos, err)
	}
	r.pos = len(r.data)
}

// Check is Fail for an error that may be nil.
func (r *Reader) Check(err error) {
	if err != nil {
		r.Fail(err)
	}
}

func (r *Reader) unexpected(wanted string) {
	switch {
	case r.err != nil:
	case r.pos == len(r.data):
		r.Fail(fmt.Errorf("expected %s, found the end", wanted))
	default:
		r.Fail(fmt.Errorf("expected %s, found %q", wanted, r.data[r.pos]))
	}
}

// Rest returns the input from the next value on, without consuming it.
func (r *Reader) Rest() []byte {
	r.peek()
	return r.data[r.pos:]
}

// Advance passes over n bytes of Rest that the caller has recognised.
func (r *Reader) Advance(n int) { r.pos += n }

// Offset returns how many bytes have been consumed.
func (r *Reader) Offset() int { return r.pos }

// peek skips white space and returns the next byte, or zero at the end.
func (r *Reader) peek() byte {
	for ; r.pos < len(r.data); r.pos++ {
		if c := r.data[r.pos]; c > ' ' {
			return c
		}
	}
	return 0
}

// Null consumes the next value if it is null.
func (r *Reader) Null() bool {
	if r.peek() != 'n' || !bytes.HasPrefix(r.data[r.pos:], []byte("null")) {
		return false
	}
	r.pos += len("null")
	return true
}

// Object yields each key, with the reader at its value. A value that the loop's body
// leaves unread is skipped, and a null value or object counts as absent.
func (r *Reader) Object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := r.open('{'); more && r.next('}'); {
			key, present := r.key()
			start := r.pos
			if present && !yield(key) {
				return
			}
			if present && r.pos == start {
				r.skip()
			}
		}
	}
}

// Array yields once for each element that is not null, with the reader at that element.
func (r *Reader) Array() iter.Seq[*Reader] {
	return func(yield func(*Reader) bool) {
		for more := r.open('['); more && r.next(']'); {
			if r.Null() {
				continue
			}
			start := r.pos
			if !yield(r) {
				return
			}
			if r.pos == start {
				r.skip()
			}
		}
	}
}

func (r *Reader) open(bracket byte) bool {
	switch {
	case r.peek() != bracket:
		if !r.Null() {
			r.unexpected(strconv.QuoteRune(rune(bracket)))
		}
		return false
	case r.depthLeft == 0:
		r.Fail(ErrTooDeep)
		return false
	}
	r.depthLeft--
	r.pos++
	return true
}

// next moves to the next member, or past the closing bracket.
func (r *Reader) next(closing byte) bool {
	for {
		switch r.peek() {
		case ',':
			r.pos++
		case closing:
			r.pos++
			r.depthLeft++
			return false
		case 0:
			r.unexpected(strconv.QuoteRune(rune(closing)))
			return false
		default:
			return true
		}
	}
}

func (r *Reader) key() (key []byte, hasValue bool) {
	key = r.Bytes()
	if r.peek() != ':' {
		r.unexpected("':'")
		return nil, false
	}
	r.pos++
	return key, !r.Null()
}

func (r *Reader) skip() {
	switch r.peek() {
	case '{':
		for more := r.open('{'); more && r.next('}'); {
			if _, present := r.key(); present {
				r.skip()
			}
		}
	case '[':
		for more := r.open('['); more && r.next(']'); {
			r.skip()
		}
	default:
		r.Bytes()
	}
}

// Raw reads a value of any kind, and returns its text as it stands.
func (r *Reader) Raw() []byte {
	rest := r.Rest()
	start := r.pos
	r.skip()
	return rest[:r.pos-start]
}

// Text reads a string, or the text of a number or other bare word.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Texts reads an array of strings.
func (r *Reader) Texts() []string {
	texts := []string{}
	for range r.Array() {
		texts = append(texts, r.Text())
	}
	return texts
}

// Bool reads a boolean, quoted or not.
func (r *Reader) Bool() bool {
	text := r.Bytes()
	return bytes.EqualFold(text, []byte("true")) || string(text) == "1"
}

// Int32 reads a whole number, quoted or not.
func (r *Reader) Int32() int32 { return int32(r.ParseInt(r.Bytes(), 32)) }

// Int64 reads a whole number, quoted or not.
func (r *Reader) Int64() int64 { return r.ParseInt(r.Bytes(), 64) }

// ParseInt converts text, such as a key, and fails the reader if it is no number of that size.
func (r *Reader) ParseInt(text []byte, bits int) int64 {
	if n, isSmall := smallNumber(text); isSmall {
		return n
	}
	n, err := strconv.ParseInt(string(text), 10, bits)
	if err != nil {
		r.Fail(fmt.Errorf("%.40q is not a %d-bit whole number", text, bits))
		return 0
	}
	return n
}

// smallNumber reads up to nine digits, which fit any size. Every header has four numbers, and strconv takes thrice as long.
func smallNumber(text []byte) (n int64, isSmall bool) {
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + int64(c-'0')
	}
	return n, 0 < len(text) && len(text) <= 9
}
