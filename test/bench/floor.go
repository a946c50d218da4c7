package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net"
	"slices"

	"namesrv.dev/operator/internal/certs"
	"namesrv.dev/operator/nameserver/protocol"
)

const floorReady = "The floor is listening"

// serveFloor shows what the sockets cost: it answers every frame with one route of the standard fleet.
func serveFloor(address string, isSecured bool) error {
	var route protocol.Route
	for pair := range slices.Chunk(newFleet(standardFleet).members[:2*standardFleet.brokers], 2) {
		master := pair[0]
		route.Brokers = append(route.Brokers, protocol.BrokerGroup{
			Addresses: map[int64]string{protocol.MasterID: master.address, 1: pair[1].address}, Name: master.name, Cluster: master.cluster.name,
		})
		route.Queues = append(route.Queues, protocol.Queues{BrokerName: master.name, Perm: readWrite, Read: 8, Write: 8})
	}
	clear(clusters)
	body, err := json.Marshal(route)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	if isSecured {
		listener = tls.NewListener(listener, certs.ThrowAway())
	}
	fmt.Println(floorReady)
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go answerAlike(conn, body)
	}
}

func answerAlike(conn net.Conn, body []byte) {
	defer conn.Close()
	in := bufio.NewReaderSize(conn, 64<<10)
	var out []byte
	for {
		opaque, err := skipFrame(in)
		if err != nil {
			return
		}
		const head, tail = `{"code":0,"flag":1,"language":"JAVA","opaque":`, `,"serializeTypeCurrentRPC":"JSON","version":513}`
		digits := bytes.TrimRight(opaque[:], "\x00")
		headerSize := uint32(len(head) + len(digits) + len(tail))
		out = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(out, 4+headerSize+uint32(len(body))), headerSize)
		out = append(append(append(append(out, head...), digits...), tail...), body...)
		if in.Buffered() == 0 {
			if _, err := conn.Write(out); err != nil {
				return
			}
			out = out[:0]
		}
	}
}

// skipFrame reads past a frame, and returns the digits of its opaque.
func skipFrame(in *bufio.Reader) (opaque [11]byte, err error) {
	start, err := in.Peek(protocol.PrefixSize)
	if err != nil {
		return opaque, err
	}
	prefix, err := protocol.ParsePrefix(start)
	if err != nil {
		return opaque, err
	}
	header, err := in.Peek(protocol.PrefixSize + prefix.HeaderSize)
	if err != nil {
		return opaque, err
	}
	_, rest, _ := bytes.Cut(header, []byte(`"opaque":`))
	digits, _, _ := bytes.Cut(rest, []byte(","))
	copy(opaque[:], digits)
	_, err = in.Discard(prefix.FrameSize)
	return opaque, err
}
