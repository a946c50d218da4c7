package gateway

import (
	"maps"
	"strconv"
	"strings"
	"time"

	"namesrv.dev/operator/nameserver/internal/gateway/ports"
)

// absenceGrace is how long the connections to a broker outlast its registration. It is a broker's longest period,
// so that name servers which restart and forget it cut no traffic.
const absenceGrace = time.Minute

// directory says where each broker is, inside and outside. It is replaced, never changed.
type directory struct {
	// polled and assigned are set once each half is known.
	polled, assigned bool

	addresses map[ports.Seat]string
	seats     map[string]ports.Seat
	// absent has the last address of each seat that has just lost its broker.
	absent map[ports.Seat]absence

	ports map[ports.Seat]int
	// holders has the VIP ports too.
	holders map[int]ports.Seat
}

type absence struct {
	address string
	since   time.Time
}

func (d directory) withBrokers(addresses map[ports.Seat]string, now time.Time) *directory {
	absent := map[ports.Seat]absence{}
	maps.Copy(absent, d.absent)
	for seat, address := range d.addresses {
		absent[seat] = absence{address, now}
	}
	d.polled, d.addresses, d.seats, d.absent = true, addresses, map[string]ports.Seat{}, absent
	for seat, address := range addresses {
		d.seats[address] = seat
	}
	maps.DeleteFunc(absent, func(seat ports.Seat, a absence) bool {
		_, isElsewhere := d.seats[a.address]
		return addresses[seat] != "" || isElsewhere || now.Sub(a.since) > absenceGrace
	})
	return &d
}

func (d directory) withPorts(granted map[ports.Seat]int) *directory {
	d.assigned, d.ports, d.holders = true, granted, map[int]ports.Seat{}
	for seat, port := range granted {
		d.holders[port], d.holders[port-ports.VIPOffset] = seat, seat
	}
	return &d
}

func (d *directory) isLike(other *directory) bool {
	return maps.Equal(d.addresses, other.addresses) && maps.Equal(d.absent, other.absent) && maps.Equal(d.ports, other.ports)
}

// brokerBehind returns where a new connection to a port goes, or "".
func (d *directory) brokerBehind(port int) string {
	seat, isGranted := d.holders[port]
	if !isGranted {
		return ""
	}
	return d.channelOf(seat, port, d.addresses[seat])
}

func (d *directory) allows(port int, address string) bool {
	seat, isGranted := d.holders[port]
	return isGranted && (address == d.brokerBehind(port) || address == d.channelOf(seat, port, d.absent[seat].address))
}

// channelOf returns the address of the broker's VIP channel for a VIP port.
func (d *directory) channelOf(seat ports.Seat, port int, address string) string {
	if port == d.ports[seat] {
		return address
	}
	vip := vipAddress(address)
	if _, isAnothers := d.seats[vip]; isAnothers {
		return "" // that broker would store the message under the wrong name
	}
	return vip
}

// vipAddress does as a client does. Brokers put no brackets round an IPv6 address, so net.SplitHostPort would fail.
func vipAddress(address string) string {
	end := strings.LastIndexByte(address, ':') + 1
	port, err := strconv.Atoi(address[end:])
	if err != nil {
		return ""
	}
	return address[:end] + strconv.Itoa(port-ports.VIPOffset)
}

// seatShownAs returns the seat whose port a reply should name. A route shows a slave that acts for its master as id 0.
func (d *directory) seatShownAs(l listing) ports.Seat {
	if held, isSeated := d.seats[l.address]; isSeated && held.Name == l.Name && d.addresses[l.Seat] == "" {
		return held
	}
	return l.Seat
}
