package peer

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"namesrv.dev/operator/nameserver/internal/kv"
	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/peer/wire"
)

const (
	// answerTime is how long a peer has, beyond the wait of a poll, before it counts as unreachable.
	answerTime = 1500 * time.Millisecond
	fetchTime  = 5 * time.Second
)

func (e *Exchange) newHTTPClient() *http.Client {
	dialer := &net.Dialer{Timeout: answerTime}
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: dialer.DialContext,
			DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				return (&tls.Dialer{NetDialer: dialer, Config: e.identity.Get().tlsConfig()}).DialContext(ctx, network, address)
			},
			DisableCompression: true,
			IdleConnTimeout:    time.Minute,
		},
	}
}

// poll gets a peer's bulletin: all of it at once, or what follows the last when there is news.
func (e *Exchange) poll(ctx context.Context, peer string, last *wire.Bulletin, asked time.Time) (*wire.Bulletin, error) {
	timeout, query := answerTime, url.Values{}
	if last != nil {
		timeout += pollTime
		query = url.Values{
			"seen": {seenToken(last.Boot, last.Revision)}, "boot": {last.Boot}, "since": {fmt.Sprint(last.Stamp)}, "groups": {fmt.Sprint(last.GroupsDigest)},
		}
	}
	body, err := e.get(ctx, timeout, peer, bulletinPath, query)
	if err != nil {
		return nil, err
	}
	b, err := wire.DecodeBulletin(body, wire.Poll{Asked: asked, Received: time.Now(), Clock: e.replica.Clock(), CatchingUp: e.replica.Epoch().IsCold()})
	if err == nil && last != nil && b.GroupsDigest != 0 && b.GroupsDigest == last.GroupsDigest {
		b.Groups = last.Groups
	}
	return b, err
}

// fetchTopics gets a group's topics from the very process that gave a bulletin. It returns nil if the group has gone.
func (e *Exchange) fetchTopics(ctx context.Context, peer string, of *wire.Bulletin, group string) (*membership.Topics, error) {
	body, err := e.get(ctx, fetchTime, peer, topicsPath, url.Values{"group": {group}, "boot": {of.Boot}})
	if errors.Is(err, errNoContent) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return wire.DecodeTopics(body, of, group, e.replica.Clock(), time.Now())
}

func (e *Exchange) fetchKV(ctx context.Context, peer string) ([]kv.Write, error) {
	body, err := e.get(ctx, answerTime, peer, kvPath, url.Values{})
	if err != nil {
		return nil, err
	}
	return wire.DecodeWrites(body)
}

var errNoContent = errors.New("no content")

func (e *Exchange) get(ctx context.Context, timeout time.Duration, peer, path string, query url.Values) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	query.Set("format", strconv.Itoa(int(wire.Latest)))
	return e.call(ctx, http.MethodGet, url.URL{Host: peer, Path: path, RawQuery: query.Encode()}, nil)
}

func (e *Exchange) call(ctx context.Context, method string, target url.URL, body []byte) ([]byte, error) {
	if target.Scheme = "http"; e.identity != nil {
		target.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := e.client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which says nothing new
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return io.ReadAll(http.MaxBytesReader(nil, response.Body, int64(e.options.MaxBytes)))
	case http.StatusNoContent:
		return nil, errNoContent
	}
	return nil, statusError(response.StatusCode)
}
