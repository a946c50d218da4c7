package gateway_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/spf13/cobra"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/cli"
	"namesrv.dev/operator/nameserver/protocol"
)

func TestGateway(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(Patience)
	RunSpecs(t, "Gateway")
}

var lab *harness.Lab

var _ = BeforeEach(func() {
	ForbidLeaks()
	lab = must(harness.New())
	DeferCleanup(lab.Close)
	GinkgoT().Setenv("NAMESRV_ACCESS_KEY", "")
	GinkgoT().Setenv("NAMESRV_SECRET_KEY", "")
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// outsideHost differs from every broker's host, so that an inside address shows.
const outsideHost = "localhost"

// gateway is the command, in this process.
type gateway struct {
	address, httpAddress string
	args                 []string
	log                  *gbytes.Buffer
	stop                 func()
}

func newGateway(nameServers []string, flags ...string) *gateway {
	g := &gateway{address: DeadAddress(), httpAddress: DeadAddress(), log: gbytes.NewBuffer()}
	g.args = append([]string{
		"gateway", "-n", strings.Join(nameServers, ";"), "--listen", g.address, "--httpListen", g.httpAddress, "--tls.config.file=",
	}, flags...)
	return g
}

// relaying returns the flags of a gateway with ports for so many brokers.
func relaying(brokers int) []string {
	first := must(lab.PortRange())
	return []string{
		"--advertise", outsideHost, fmt.Sprintf("--ports=%d-%d", first, first+2*brokers-1), "--portsFile", filepath.Join(GinkgoT().TempDir(), "ports.json"),
	}
}

func startGateway(nameServer *Replica, flags ...string) *gateway {
	GinkgoHelper()
	return newGateway([]string{nameServer.Address}, append(relaying(8), flags...)...).start()
}

func (g *gateway) launch() {
	root := &cobra.Command{Use: "nameserver"}
	root.AddCommand(cli.Commands()...)
	root.SetErr(io.MultiWriter(g.log, GinkgoWriter))
	g.stop = Background(func(ctx context.Context) { Expect(cli.Run(ctx, root, g.args)).To(BeZero()) })
}

func (g *gateway) start() *gateway {
	GinkgoHelper()
	g.launch()
	Eventually(g.get).WithArguments("/readyz").Should(Equal("ok\n"))
	return g
}

func (g *gateway) get(path string) (string, error) {
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get("http://" + g.httpAddress + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func (g *gateway) expectMetric(line string) {
	GinkgoHelper()
	Eventually(g.get).WithArguments("/metrics").Should(ContainSubstring("\nnamesrv_gateway_" + line + "\n"))
}

// route returns the addresses that outside clients are given for "orders", by NAME/ID.
func (g *gateway) route() map[string]string {
	GinkgoHelper()
	wire := Dial(g.address)
	defer wire.Close()
	reply, err := wire.Call(Lookup("orders"))
	Expect(reply, err).To(BeAccepted())
	addresses := map[string]string{}
	for _, group := range must(protocol.DecodeRoute(reply.Body)).Brokers {
		for id, address := range group.Addresses {
			addresses[fmt.Sprintf("%s/%d", group.Name, id)] = address
		}
	}
	return addresses
}

// broker answers each line with its own label and that line, on its port and on its VIP port. The real-peer suite has stock ones.
type broker struct {
	client.Broker
	label      string
	connection *client.Client
}

func startBroker(name, label string) *broker {
	port := must(lab.Port())
	answerAs("vip-"+label, port-2)
	return startBrokerOn(port, name, label)
}

func startBrokerOn(port int, name, label string) *broker {
	b := &broker{Broker: Broker(name), label: label}
	b.Address = harness.Loopback(port)
	answerAs(label, port)
	return b
}

func answerAs(label string, port int) {
	listener := must(net.Listen("tcp", harness.Loopback(port)))
	Background(func(ctx context.Context) {
		context.AfterFunc(ctx, func() { listener.Close() })
		var serving sync.WaitGroup
		defer serving.Wait()
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			serving.Go(func() {
				defer context.AfterFunc(ctx, func() { socket.Close() })()
				defer socket.Close()
				for lines := bufio.NewReader(socket); ; {
					line, err := lines.ReadString('\n')
					if err != nil {
						return
					}
					if pause, err := time.ParseDuration(strings.TrimSpace(line)); err == nil {
						time.Sleep(pause)
					}
					fmt.Fprint(socket, label, " ", line)
				}
			})
		}
	})
}

// register takes the place of the broker's last registration.
func (b *broker) register(id int64, nameServers ...*Replica) *broker {
	GinkgoHelper()
	b.ID, b.connection = id, Connect(client.Options{}, Addresses(nameServers)...)
	Register(b.connection, b.Broker, client.RegistrarOptions{})
	return b
}

// caller is a client's connection to a relayed port.
type caller struct{ *Wire }

func call(address string) caller {
	return caller{Dial(strings.Replace(address, outsideHost, "127.0.0.1", 1))}
}

func (c caller) say(text string) (string, error) {
	Expect(c.SetDeadline(time.Now().Add(Patience))).To(Succeed())
	go fmt.Fprintln(c, text) // a long one is answered while it is written
	return bufio.NewReader(c).ReadString('\n')
}

func (c caller) who() (string, error) {
	answer, err := c.say("hello")
	return strings.TrimSuffix(answer, " hello\n"), err
}

func vipOf(address string) string {
	return harness.Loopback(must(net.ResolveTCPAddr("tcp", address)).Port - 2)
}
