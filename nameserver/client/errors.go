package client

import (
	"errors"
	"fmt"

	"namesrv.dev/operator/nameserver/protocol"
)

// Test for these with errors.Is.
var (
	// ErrClosed means that the connection or the Client was closed before an answer came.
	ErrClosed = errors.New("connection closed")
	// ErrNotFound means that a server knows no such topic, key or namespace.
	ErrNotFound = errors.New("not found")
	// ErrDenied means that a server wants a valid signature, or does not permit the request.
	ErrDenied = errors.New("permission denied")
	// ErrNoQueue means that a topic has a route, but no queue that takes messages.
	ErrNoQueue = errors.New("no writable queue has a master")
)

// ReplyError is a server's answer that a request failed.
type ReplyError struct {
	Code   protocol.Code
	Remark string
}

// Error quotes the remark, which is the server's text and may span lines.
func (e *ReplyError) Error() string { return fmt.Sprintf("answered code %d: %q", e.Code, e.Remark) }

// Is matches ErrNotFound and ErrDenied to their codes.
func (e *ReplyError) Is(target error) bool {
	switch e.Code {
	case protocol.TopicNotExist, protocol.QueryNotFound:
		return target == ErrNotFound
	case protocol.NoPermission:
		return target == ErrDenied
	default:
		return false
	}
}

func replyError(reply *protocol.Command) error {
	if reply.Code == protocol.Success {
		return nil
	}
	return &ReplyError{Code: reply.Code, Remark: reply.Remark}
}
