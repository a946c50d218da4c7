package testbed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// Route asks for a topic's route, as a client that has just started does.
func (r *Replica) Route(topic string) (protocol.Route, error) {
	c, err := client.New(context.Background(), client.FromList(r.Address), r.Options)
	if err != nil {
		return protocol.Route{}, err
	}
	defer c.Close()
	return c.Route(context.Background(), topic)
}

// Routed returns the addresses in the route of "orders", by broker name and id. It returns none for "no such topic".
func (r *Replica) Routed() (addresses []string, err error) {
	route, err := r.Route("orders")
	if errors.Is(err, client.ErrNotFound) {
		return nil, nil
	}
	for _, group := range route.Brokers {
		for _, id := range slices.Sorted(maps.Keys(group.Addresses)) {
			addresses = append(addresses, group.Addresses[id])
		}
	}
	return addresses, err
}

// Get fetches a path over plain HTTP, and returns the status code, a space and the body.
func (r *Replica) Get(path string) (string, error) {
	return r.Fetch("http://" + r.HTTPAddress + path)
}

// Fetch is Get for a whole URL.
func (r *Replica) Fetch(url string) (string, error) {
	web := http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: r.Options.TLS}}
	response, err := web.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body), err
}

// Metric returns a function that scrapes one series, such as `namesrv_peers{state="warm"}`.
func (r *Replica) Metric(series string) func() (float64, error) {
	return func() (float64, error) {
		page, err := r.Get("/metrics")
		for line := range strings.Lines(page) {
			if value, found := strings.CutPrefix(line, series+" "); found {
				return strconv.ParseFloat(strings.TrimSpace(value), 64)
			}
		}
		return 0, errors.Join(err, fmt.Errorf("no series %s", series))
	}
}

// Refusals is the Metric of one reason.
func (r *Replica) Refusals(reason string) func() (float64, error) {
	return r.Metric(fmt.Sprintf("namesrv_refusals_total{reason=%q}", reason))
}

// Log returns a function that lists the lines logged so far, through every restart, that hold all the parts.
func (r *Replica) Log(parts ...string) func() []string {
	return func() (lines []string) {
		for line := range strings.Lines(string(r.log.Contents())) {
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
				lines = append(lines, strings.TrimSuffix(line, "\n"))
			}
		}
		return lines
	}
}

// ExpectRefusal waits for the one count and the one log line of a refusal, which names the peer and holds cause.
func (r *Replica) ExpectRefusal(peer *Wire, reason, cause string) {
	GinkgoHelper()
	Eventually(r.Refusals(reason)).Should(BeEquivalentTo(1))
	Eventually(r.Log("msg=Refused", "reason="+reason)).Should(ConsistOf(
		And(ContainSubstring("peer=%s ", peer.LocalAddr()), ContainSubstring(cause))))
}
