package harness

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The releases of RocketMQ that we test against.
const (
	V4 = "4.9.7"
	V5 = "5.5.0"
)

const bootSuccess = "boot success"

// Java says how to run a program of RocketMQ. The zero value is 5.5.0 with its defaults.
type Java struct {
	Version string
	// NameServers becomes NAMESRV_ADDR.
	NameServers string
	// Config holds the "key=value" lines of a server's properties file.
	Config []string
	// Properties are system properties, as "key=value", without spaces.
	Properties []string
}

// Server is a running broker, controller or proxy.
type Server struct {
	*Process
	// Addr is its remoting address.
	Addr string
}

// JavaNameServer starts the name server that ours replaces.
func (l *Lab) JavaNameServer(java Java) (*NameServer, error) {
	server, err := l.javaServer(java, "namesrv", func(port int) []string {
		// The scan would dial this machine by its outside address.
		return []string{"bindAddress=127.0.0.1", fmt.Sprint("listenPort=", port), "scanAvailableNameSrv=false"}
	})
	if err != nil {
		return nil, err
	}
	return &NameServer{Process: server.Process, Addr: server.Addr}, nil
}

// Broker starts a small broker: the master "broker-a" of "DefaultCluster", unless Config says otherwise.
func (l *Lab) Broker(java Java) (*Server, error) {
	return l.javaServer(java, "broker", func(port int) []string {
		return []string{
			"brokerName=broker-a", "bindAddress=127.0.0.1", "brokerIP1=127.0.0.1", "brokerIP2=127.0.0.1",
			fmt.Sprint("listenPort=", port), fmt.Sprint("haListenPort=", port+1),
			"mappedFileSizeCommitLog=16777216", "mappedFileSizeConsumeQueue=200000",
			"maxHashSlotNum=1000", "maxIndexNum=4000", "timerWheelEnable=false",
			// A busy machine must not make it refuse messages.
			"brokerFastFailureEnable=false", "osPageCacheBusyTimeOutMills=60000",
		}
	})
}

// Controller starts a controller that is a Raft group by itself.
func (l *Lab) Controller(java Java) (*Server, error) {
	return l.javaServer(java, "controller", func(port int) []string {
		return []string{"controllerDLegerGroup=g", "controllerDLegerSelfId=n0", "controllerDLegerPeers=n0-" + Loopback(port)}
	})
}

// Proxy starts a proxy in front of "DefaultCluster". It ignores Config.
func (l *Lab) Proxy(java Java) (*Server, error) {
	port, err := l.Port()
	if err != nil {
		return nil, err
	}
	config, err := l.WriteFile("proxy.json", fmt.Sprintf(`{"rocketMQClusterName":"DefaultCluster",
		"localServeAddr":"127.0.0.1","remotingAccessAddr":"127.0.0.1","remotingListenPort":%d,"grpcServerPort":%d}`, port, port+1))
	if err != nil {
		return nil, err
	}
	process, err := l.javaProcess(java, "proxy", "-pc", config)
	if err != nil {
		return nil, err
	}
	process.env = append(process.env, "RMQ_PROXY_HOME="+process.Dir)
	process.readyText = "startup successfully"
	return &Server{process, Loopback(port)}, l.start(process)
}

// JavaCommand starts a program of hack/rocketmq with just these arguments, and does not wait for it.
func (l *Lab) JavaCommand(java Java, program string, args ...string) (*Process, error) {
	process, err := l.javaProcess(java, program, args...)
	if err != nil {
		return nil, err
	}
	return process, l.start(process)
}

// Messages runs java/Messages.java, which documents its arguments, and returns its output.
func (l *Lab) Messages(java Java, args ...string) (string, error) {
	return l.runSource(java, "Messages.java", args)
}

// Everything does the same with java/Everything.java.
func (l *Lab) Everything(java Java, args ...string) (string, error) {
	return l.runSource(java, "Everything.java", args)
}

func (l *Lab) runSource(java Java, name string, args []string) (string, error) {
	process, err := l.JavaCommand(java, "java", append([]string{l.javaSource(name)}, args...)...)
	if err != nil {
		return "", err
	}
	return process.Wait()
}

func (l *Lab) javaSource(name string) string {
	return filepath.Join(l.repository, "internal", "testbed", "harness", "java", name)
}

func (l *Lab) javaServer(java Java, program string, baseConfig func(port int) []string) (*Server, error) {
	port, err := l.Port()
	if err != nil {
		return nil, err
	}
	config, err := l.WriteFile(program+".properties", strings.Join(append(baseConfig(port), java.Config...), "\n")+"\n")
	if err != nil {
		return nil, err
	}
	process, err := l.javaProcess(java, program, "-c", config)
	if err != nil {
		return nil, err
	}
	process.readyText = bootSuccess
	return &Server{process, Loopback(port)}, l.start(process)
}

func (l *Lab) javaProcess(java Java, program string, args ...string) (*Process, error) {
	version := cmp.Or(java.Version, V5)
	process, err := l.newProcess(program + "-" + version)
	if err != nil {
		return nil, err
	}
	flags := slices.Clone(l.JVMFlags)
	for _, property := range java.Properties {
		flags = append(flags, "-D"+property)
	}
	process.argv = slices.Concat(process.argv, []string{filepath.Join(l.repository, "hack", "rocketmq"), version, program}, args)
	process.env = append(process.env, "ROCKETMQ_STATE="+process.Dir, "JAVA_OPTS="+strings.Join(flags, " "))
	if java.NameServers != "" {
		process.env = append(process.env, "NAMESRV_ADDR="+java.NameServers)
	}
	return process, nil
}

// BrokerKey returns the lines of config that make a 5.x broker sign as the account "brokers".
// It does not start with a key alone, which it also stores as a user of its own.
func BrokerKey(secretKey string) string {
	return fmt.Sprintf(`innerClientAuthenticationCredentials={"accessKey":"brokers","secretKey":%q}`, secretKey) +
		"\nauthenticationMetadataProvider=org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider"
}
