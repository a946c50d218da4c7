package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// NameServer is a running name server, ours or Java's.
type NameServer struct {
	*Process
	// Addr is its remoting address.
	Addr string
	// HTTPAddr is empty for Java's.
	HTTPAddr string
}

// KVFile returns the path of its key-value file, unless a properties file set kvConfigPath.
func (s *NameServer) KVFile() string {
	for _, arg := range s.argv {
		if path, found := strings.CutPrefix(arg, "--kvConfigPath="); found {
			return path
		}
	}
	return filepath.Join(s.Dir, "namesrv", "kvConfig.json")
}

// ConfigFile returns the path of its properties, for a server whose arguments end in "-c FILE", as Java's do.
func (s *NameServer) ConfigFile() string { return s.argv[len(s.argv)-1] }

// AddressList returns the value of NAMESRV_ADDR for some servers.
func AddressList(servers ...*NameServer) string {
	var addrs []string
	for _, server := range servers {
		addrs = append(addrs, server.Addr)
	}
	return strings.Join(addrs, ";")
}

// NameServer starts our server with arguments such as "--supportActingMaster=true".
func (l *Lab) NameServer(args ...string) (*NameServer, error) {
	port, err := l.Port()
	if err != nil {
		return nil, err
	}
	return l.nameServerOn(port, args)
}

// Replicas starts n of our servers, which have each other as peers.
func (l *Lab) Replicas(n int, args ...string) ([]*NameServer, error) {
	return l.replicas(n, func(int) []string { return args })
}

// Move kills replicas, and starts them with the same files on ports that no broker knows.
func (l *Lab) Move(old []*NameServer, args ...string) ([]*NameServer, error) {
	KillAll(old)
	return l.replicas(len(old), func(i int) []string {
		return append([]string{"--kvConfigPath=" + old[i].KVFile()}, args...)
	})
}

// KillAll kills servers at one moment.
func KillAll(servers []*NameServer) {
	for _, server := range servers {
		_ = server.Signal(os.Kill) // fails only if it has ended
	}
	for _, server := range servers {
		server.Kill()
	}
}

func (l *Lab) replicas(n int, argsOf func(replica int) []string) ([]*NameServer, error) {
	var ports []int
	var peers []string
	for range n {
		port, err := l.Port()
		if err != nil {
			return nil, err
		}
		ports, peers = append(ports, port), append(peers, Loopback(port+1))
	}
	var replicas []*NameServer
	for i, port := range ports {
		replica, err := l.nameServerOn(port, append([]string{"--peers=" + strings.Join(peers, ";"), fmt.Sprint("--askBrokers=", l.AskBrokers)}, argsOf(i)...))
		if err != nil {
			return nil, err
		}
		replicas = append(replicas, replica)
	}
	return replicas, nil
}

// Command starts our binary with just these arguments, and does not wait for it.
func (l *Lab) Command(args ...string) (*Process, error) {
	process, err := l.ourProcess(args)
	if err != nil {
		return nil, err
	}
	return process, l.start(process)
}

func (l *Lab) nameServerOn(port int, args []string) (*NameServer, error) {
	process, err := l.ourProcess(append([]string{
		"--bindAddress=127.0.0.1", fmt.Sprint("--listenPort=", port), fmt.Sprint("--httpPort=", port+1),
	}, args...))
	if err != nil {
		return nil, err
	}
	process.readyText = bootSuccess
	return &NameServer{process, Loopback(port), Loopback(port + 1)}, l.start(process)
}

// ourProcess prepares bin/nameserver, or the file that NAMESERVER_BINARY names.
func (l *Lab) ourProcess(args []string) (*Process, error) {
	binary := cmp.Or(os.Getenv("NAMESERVER_BINARY"), filepath.Join(l.repository, "bin", "nameserver"))
	if _, err := os.Stat(binary); err != nil {
		return nil, fmt.Errorf("run make build first: %w", err)
	}
	process, err := l.newProcess("nameserver")
	if err != nil {
		return nil, err
	}
	process.argv = append(append(process.argv, binary), args...)
	process.env = append(process.env, "HOME="+process.Dir) // where kvConfigPath points by default
	return process, nil
}
