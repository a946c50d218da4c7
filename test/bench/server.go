package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
)

// contender is a column of the report.
type contender int

const (
	ours contender = iota
	java
	floor
)

var contenderNames = [...]string{ours: "Ours", java: "Java", floor: "Floor"}

// server is a contender's process, as the kernel accounts for it.
type server struct {
	*harness.NameServer
	contender contender
	options   client.Options
}

// start starts the contenders that this run includes.
func (b *bench) start(contenders ...contender) (servers []*server, err error) {
	for _, c := range contenders {
		if c == java && !b.withJava {
			continue
		}
		s := &server{contender: c}
		if b.isSecured {
			s.options = signedOverTLS
		}
		switch c {
		case ours:
			s.NameServer, err = b.lab.NameServer(append(b.ourFlags, b.pprofFlag())...)
		case java:
			s.NameServer, err = b.lab.JavaNameServer(harness.Java{})
		case floor:
			s.NameServer, err = b.startFloor()
		}
		if err != nil {
			return nil, err
		}
		servers = append(servers, s)
	}
	return servers, nil
}

func (b *bench) pprofFlag() string { return fmt.Sprint("--pprof=", b.profiles != "") }

func (b *bench) startFloor() (*harness.NameServer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	port, err := b.lab.Port()
	if err != nil {
		return nil, err
	}
	process, err := b.lab.Program(floorReady, self, "--floor", harness.Loopback(port), fmt.Sprint("--floor-tls=", b.isSecured))
	return &harness.NameServer{Process: process, Addr: harness.Loopback(port)}, err
}

// restart kills the server, starts it again, and returns how long its port took to open.
func (s *server) restart() (time.Duration, error) {
	s.Kill()
	began, started := time.Now(), make(chan error, 1)
	go func() { started <- s.Start() }()
	for time.Since(began) < 2*time.Minute {
		if conn, err := net.Dial("tcp", s.Addr); err == nil {
			took := time.Since(began)
			conn.Close()
			return took, <-started
		}
		time.Sleep(time.Millisecond)
	}
	return 0, fmt.Errorf("%s does not listen after two minutes", s.Addr)
}

// cpuPer runs work, which returns how many things it did, and returns the server's CPU seconds for each.
func (s *server) cpuPer(work func() (int, error)) (float64, error) {
	process, err := procfs.NewProc(s.PID())
	if err != nil {
		return 0, err
	}
	before, err := process.Stat()
	if err != nil {
		return 0, err
	}
	count, err := work()
	if err != nil {
		return 0, err
	}
	after, err := process.Stat()
	return (after.CPUTime() - before.CPUTime()) / float64(count), err
}

func (s *server) status() (procfs.ProcStatus, error) {
	process, err := procfs.NewProc(s.PID())
	if err != nil {
		return procfs.ProcStatus{}, err
	}
	return process.NewStatus()
}

func (s *server) residentBytes() (float64, error) {
	status, err := s.status()
	return float64(status.VmRSS), err
}

func (s *server) peakBytes() (float64, error) {
	status, err := s.status()
	return float64(status.VmHWM), err
}

func (s *server) get(path string) ([]byte, error) {
	response, err := http.Get("http://" + s.HTTPAddr + path)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", path, response.Status)
	}
	return io.ReadAll(response.Body)
}

// saveProfile keeps what our server answers to a request under /debug/pprof/.
func (s *server) saveProfile(dir, name, request string) error {
	profile, err := s.get("/debug/pprof/" + request)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name+".pprof"), profile, 0o600)
}
