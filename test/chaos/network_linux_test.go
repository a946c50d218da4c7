package chaos_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/client"
)

// host is a machine on one bridge, which leads nowhere else.
type host int

const (
	r0 host = iota
	r1
	r2
	brokers
	clients
)

var replicas = []host{r0, r1, r2}

func (h host) String() string { return []string{"r0", "r1", "r2", "brokers", "clients"}[h] }
func (h host) ip() string     { return fmt.Sprint("192.0.2.", int(h)+10) }

func (h host) peers() []host {
	return slices.DeleteFunc(slices.Clone(replicas), func(r host) bool { return r == h })
}

// way is one direction between two hosts.
type way struct{ from, to host }

func (w way) String() string { return fmt.Sprint(w.from, ">", w.to) }

func between(a host, others ...host) (ways []way) {
	for _, b := range others {
		ways = append(ways, way{a, b}, way{b, a})
	}
	return ways
}

// around is every way to and from a replica, but those of clients.
func around(r host) []way { return between(r, append(r.peers(), brokers)...) }

func (w *world) wire() {
	for range clients + 1 {
		n, err := newNamespace()
		w.Expect(err).NotTo(HaveOccurred())
		w.hosts = append(w.hosts, n)
	}
	const up = "link set lo up\naddress add %s/24 dev eth0\nlink set eth0 up\n"
	bridge := "link add name eth0 address 02:00:00:00:00:01 type bridge\n" + fmt.Sprintf(up, clients.ip())
	for h := range clients {
		bridge += fmt.Sprintf("link add name to-%s type veth peer name eth0 netns %s\nlink set to-%[1]s master eth0 up\n", h, w.hosts[h].path())
	}
	w.Expect(w.hosts[clients].run(bridge, "ip", "-batch", "-")).To(Succeed())
	for h := range clients {
		w.Expect(w.hosts[h].run(fmt.Sprintf(up, h.ip()), "ip", "-batch", "-")).To(Succeed())
	}
}

func (w *world) dial(ctx context.Context, from, to host) (conn *client.Conn, err error) {
	err = w.hosts[from].do(func() error {
		conn, err = client.Dial(ctx, to.ip()+":9876", client.Options{})
		return err
	})
	return conn, err
}

// cut drops packets as they arrive, so that the sender is told nothing and TCP tries again.
func (w *world) cut(ways ...way) (heal func()) {
	w.tell("cut", "%v", ways)
	w.drop(ways, +1)
	return func() {
		w.tell("heal", "%v", ways)
		w.drop(ways, -1)
	}
}

// drop counts the cuts of each way, since they may overlap.
func (w *world) drop(ways []way, change int) {
	changed := map[host]bool{}
	w.record(func() {
		for _, way := range ways {
			changed[way.to] = true
			if w.cuts[way] += change; w.cuts[way] > 0 {
				w.severed[way.from][way.to].begin(w.now())
			}
			if change > 0 && (way.from == brokers || way.to == brokers) {
				w.backlog[min(way.from, way.to)].begin(w.now())
			}
		}
	})
	for to := range changed {
		rules := "add table ip cuts\nadd chain ip cuts input { type filter hook input priority 0; }\nflush chain ip cuts input\n"
		for from := range clients {
			if w.cuts[way{from, to}] > 0 {
				rules += fmt.Sprintf("add rule ip cuts input ip saddr %s drop\n", from.ip())
			}
		}
		w.Expect(w.hosts[to].run(rules, "nft", "-f", "-")).To(Succeed())
	}
	w.record(func() {
		for _, way := range ways {
			if w.cuts[way] == 0 {
				w.severed[way.from][way.to].end(w.now())
			}
		}
	})
}

// watchBacklogs ends a replica's backlog once its cut has healed and TCP has delivered what brokers sent meanwhile.
func (w *world) watchBacklogs() {
	for _, r := range replicas {
		healed := func() bool {
			return w.backlog[r].open() && !w.severed[brokers][r].open() && !w.severed[r][brokers].open()
		}
		var waiting bool
		if w.record(func() { waiting = healed() }); !waiting {
			continue
		}
		late := w.retrying(r)
		w.record(func() {
			w.late[r] = max(w.late[r], late)
			if late == 0 && healed() {
				w.backlog[r].end(w.now())
				w.counts["late deliveries"] += w.late[r]
				w.late[r] = 0
			}
		})
	}
}

// retrying counts the brokers' connections to a replica that wait to send something again.
func (w *world) retrying(r host) (count int) {
	const remote, state, retries, dialling = 2, 3, 6, "02"
	rows, _ := w.hosts[brokers].table("tcp") // fails only once the world has closed
	for _, row := range rows {
		if strings.HasPrefix(row[remote], fmt.Sprintf("%02X", int(r)+10)) && row[state] != dialling && row[retries] != "00000000" {
			count++
		}
	}
	return count
}

func (w *world) awaitDelivery() {
	w.Eventually(func() (waiting bool) {
		w.record(func() { waiting = slices.ContainsFunc(w.backlog[:], spans.open) })
		return waiting
	}, 4*patience).Should(BeFalse(), "TCP still has something to deliver")
}

// throttle slows all that a replica receives.
func (w *world) throttle(r host, rate string) (lift func()) {
	qdisc := func(verb string, args ...string) {
		w.Expect(w.hosts[clients].run("", append([]string{"tc", "qdisc", verb, "dev", "to-" + r.String(), "root"}, args...)...)).To(Succeed())
	}
	qdisc("add", "tbf", "rate", rate, "burst", "8kb", "limit", "1mb")
	return func() { qdisc("delete") }
}

func (w *world) bytesReceived(r host) (int, error) {
	rows, err := w.hosts[r].table("dev")
	if i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == "eth0:" }); i >= 0 {
		return strconv.Atoi(rows[i][1])
	}
	return 0, err
}
