package client

import (
	"crypto/tls"
	"time"

	"github.com/go-logr/logr"
)

const (
	defaultTimeout = 6 * time.Second
	// defaultPeriod is how often Java's brokers register, and its clients refresh routes.
	defaultPeriod = 30 * time.Second
)

// Options say how to reach name servers. The zero value is plain TCP, unsigned.
type Options struct {
	// TLS, if set, secures every connection.
	TLS *tls.Config
	// AccessKey and SecretKey, if set, sign every request.
	AccessKey, SecretKey string
	// Timeout is how long one server has to accept a connection and, for a Client, to answer.
	// The default is 6 s.
	Timeout time.Duration
	// Log hears of failures in the background, which no call can return.
	Log logr.Logger
}

func (o Options) timeout() time.Duration { return positiveOr(o.Timeout, defaultTimeout) }

func positiveOr[Number time.Duration | int32](given, fallback Number) Number {
	if given > 0 {
		return given
	}
	return fallback
}
