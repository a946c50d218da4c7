package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// PrefixSize is the length of a frame's start: its size, header encoding and header size.
const PrefixSize = 8

// Prefix is what the start of a frame announces.
type Prefix struct {
	// FrameSize counts every byte of the frame, the prefix included.
	FrameSize  int
	HeaderSize int
	Encoding   Encoding
}

// ParsePrefix reads the first PrefixSize bytes of a frame.
func ParsePrefix(frame []byte) (Prefix, error) {
	if len(frame) < PrefixSize {
		return Prefix{}, io.ErrUnexpectedEOF
	}
	prefix := Prefix{
		FrameSize:  4 + int(binary.BigEndian.Uint32(frame)),
		HeaderSize: int(binary.BigEndian.Uint32(frame[4:]) & 0xffffff),
		Encoding:   Encoding(frame[4]),
	}
	if prefix.Encoding > Binary {
		return Prefix{}, fmt.Errorf("unknown header encoding %d", prefix.Encoding)
	}
	if PrefixSize+prefix.HeaderSize > prefix.FrameSize {
		return Prefix{}, fmt.Errorf("a header of %d bytes does not fit a frame of %d", prefix.HeaderSize, prefix.FrameSize)
	}
	return prefix, nil
}

// Decode fills c from one whole frame. Fields and Body then share memory with the frame.
func (c *Command) Decode(frame []byte) error {
	prefix, err := ParsePrefix(frame)
	if err != nil {
		return err
	}
	if prefix.FrameSize != len(frame) {
		return fmt.Errorf("a frame of %d bytes announces %d", len(frame), prefix.FrameSize)
	}
	bodyStart := PrefixSize + prefix.HeaderSize
	*c = Command{Encoding: prefix.Encoding, Fields: c.Fields[:0]}
	if bodyStart < len(frame) {
		c.Body = frame[bodyStart:]
	}
	if c.Encoding == Binary {
		err = c.decodeBinaryHeader(frame[PrefixSize:bodyStart])
	} else {
		err = c.decodeJSONHeader(frame[PrefixSize:bodyStart])
	}
	if err != nil {
		return fmt.Errorf("bad header: %w", err)
	}
	return nil
}

// Append appends c as one frame.
func (c *Command) Append(dst []byte) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, PrefixSize)...)
	if c.Encoding == Binary {
		dst = c.appendBinaryHeader(dst)
	} else {
		dst = c.appendJSONHeader(dst)
	}
	headerSize := len(dst) - start - PrefixSize
	binary.BigEndian.PutUint32(dst[start:], uint32(4+headerSize+len(c.Body)))
	binary.BigEndian.PutUint32(dst[start+4:], uint32(c.Encoding)<<24|uint32(headerSize))
	return append(dst, c.Body...)
}

// Read reads one frame of at most maxSize bytes. It returns io.EOF only between frames.
func Read(r io.Reader, maxSize int) (*Command, error) {
	var start [PrefixSize]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, err
	}
	prefix, err := ParsePrefix(start[:])
	if err != nil {
		return nil, err
	}
	if prefix.FrameSize > maxSize {
		return nil, fmt.Errorf("a frame of %d bytes is over the limit of %d", prefix.FrameSize, maxSize)
	}
	frame := append(make([]byte, 0, prefix.FrameSize), start[:]...)[:prefix.FrameSize]
	if _, err := io.ReadFull(r, frame[PrefixSize:]); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	command := new(Command)
	if err := command.Decode(frame); err != nil {
		return nil, err
	}
	return command, nil
}
