package relay

import (
	"cmp"
	"errors"
	"io"
	"net"
	"sync"
	"syscall"
)

type buffer [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// copyWhileReadable is io.Copy, but that a socket takes a buffer only while it has bytes.
// io.Copy would give each idle one a buffer or a pipe of its own.
func copyWhileReadable(to io.Writer, from io.Reader, copied func(bytes int)) error {
	socket, isSocket := from.(*net.TCPConn)
	if !isSocket {
		_, err := io.Copy(notingWriter{to, copied}, from)
		return err
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var (
		held    *buffer
		size    int
		readErr error
	)
	read := func(fd uintptr) bool {
		held = buffers.Get().(*buffer)
		if size, readErr = syscall.Read(int(fd), held[:]); size <= 0 {
			buffers.Put(held)
		}
		return !errors.Is(readErr, syscall.EAGAIN)
	}
	for err == nil {
		if err = raw.Read(read); err != nil || size <= 0 {
			return cmp.Or(err, readErr)
		}
		_, err = notingWriter{to, copied}.Write(held[:size])
		buffers.Put(held)
	}
	return err
}

type notingWriter struct {
	to   io.Writer
	note func(bytes int)
}

func (w notingWriter) Write(data []byte) (int, error) {
	w.note(len(data))
	return w.to.Write(data)
}

// awaitBytes reports whether the peer sent something before it closed. It reads nothing.
func awaitBytes(socket *net.TCPConn) bool {
	raw, err := socket.SyscallConn()
	var size int
	return err == nil && raw.Read(func(fd uintptr) bool {
		size, _, err = syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
		return !errors.Is(err, syscall.EAGAIN)
	}) == nil && size > 0
}
