package peer

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"namesrv.dev/operator/nameserver/internal/route"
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
				return (&tls.Dialer{NetDialer: dialer, Config: e.kin.Get().tlsConfig()}).DialContext(ctx, network, address)
			},
			DisableCompression: true,
			IdleConnTimeout:    time.Minute,
		},
	}
}

// poll gets a peer's bulletin: at once, or when it has news if seen is its latest.
func (e *Exchange) poll(ctx context.Context, peer, seen string) (*Bulletin, error) {
	timeout := answerTime
	if seen != "" {
		timeout += pollTime
	}
	body, err := e.get(ctx, timeout, peer, bulletinPath, url.Values{"seen": {seen}})
	if err != nil {
		return nil, err
	}
	return decodeBulletin(body)
}

func decodeBulletin(body []byte) (*Bulletin, error) {
	bulletin := new(Bulletin)
	if err := json.Unmarshal(body, bulletin); err != nil {
		return nil, fmt.Errorf("bad bulletin: %w", err)
	}
	if bulletin.Boot == "" || bulletin.State != Starting && bulletin.State != Cold && bulletin.State != Warm {
		return nil, errors.New("bad bulletin: it is not from a name server")
	}
	if err := bulletin.Validate(); err != nil {
		return nil, fmt.Errorf("bad bulletin: %w", err)
	}
	return bulletin, nil
}

// fetcher gets topics from the very processes that gave these bulletins.
func (e *Exchange) fetcher(bulletins map[string]*Bulletin) Fetch {
	return func(ctx context.Context, peer, group string) (*route.LentTopics, error) {
		body, err := e.get(ctx, fetchTime, peer, topicsPath, url.Values{"group": {group}, "boot": {bulletins[peer].Boot}})
		if errors.Is(err, errNoContent) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		return decodeTopics(body)
	}
}

func decodeTopics(body []byte) (*route.LentTopics, error) {
	topics := new(route.LentTopics)
	if err := json.Unmarshal(body, topics); err != nil {
		return nil, fmt.Errorf("bad topics: %w", err)
	}
	if topics.Mappings == nil { // always sent, so that "{}" cannot empty a group
		return nil, errors.New("bad topics: they are not from a name server")
	}
	return topics, nil
}

var errNoContent = errors.New("no content")

func (e *Exchange) get(ctx context.Context, timeout time.Duration, peer, path string, query url.Values) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	target := url.URL{Scheme: "http", Host: peer, Path: path, RawQuery: query.Encode()}
	if e.kin != nil {
		target.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), http.NoBody)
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
	return nil, fmt.Errorf("it answers HTTP %d", response.StatusCode)
}
