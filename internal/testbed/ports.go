package testbed

import (
	"fmt"
	"net"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Listen returns a listener on a free port.
func Listen() net.Listener {
	GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { listener.Close() })
	return listener
}

// HungAddress takes connections, as a stopped process does, and never reads them.
func HungAddress() string { return Listen().Addr().String() }

// DeadAddress refuses connections.
func DeadAddress() string { return loopback(reservePort()) }

// reservePort binds a port and does not listen on it. A server that names the port can have it,
// but the system hands it to no one else, even while that server restarts.
func reservePort() int {
	GinkgoHelper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(syscall.Close, socket)
	syscall.CloseOnExec(socket)
	Expect(syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)).To(Succeed())
	Expect(syscall.Bind(socket, &syscall.SockaddrInet4{})).To(Succeed())
	bound, err := syscall.Getsockname(socket)
	Expect(err).NotTo(HaveOccurred())
	return bound.(*syscall.SockaddrInet4).Port
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }
