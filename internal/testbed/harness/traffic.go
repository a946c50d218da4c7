package harness

import (
	"os"
	"regexp"
	"strings"
)

// OldestControlled is the first release whose brokers our controller serves.
const OldestControlled = "5.1.1"

// Traffic is a stock producer that keeps sending to a BrokerGroup, and remembers what was acknowledged.
type Traffic struct {
	*Process
	input *os.File
}

// Traffic starts java/Traffic.java.
func (l *Lab) Traffic(java Java) (*Traffic, error) { return l.TrafficTo(GroupName, java) }

// TrafficTo is Traffic for any group.
func (l *Lab) TrafficTo(group string, java Java) (*Traffic, error) {
	process, err := l.javaProcess(java, "java", l.javaSource("Traffic.java"), group)
	if err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	process.stdin, process.readyText = reader, "sending\n"
	return &Traffic{process, writer}, l.start(process)
}

// AcknowledgedBy counts the sends that a broker has answered with SEND_OK.
func (t *Traffic) AcknowledgedBy(broker *Server) int {
	return strings.Count(t.Output(), "OK from "+broker.Addr+"\n")
}

// Failures returns a line for each send that has failed, after the client's own retries.
func (t *Traffic) Failures() []string { return failedSend.FindAllString(t.Output(), -1) }

var failedSend = regexp.MustCompile(`(?m)^failed .*`)

// Lost ends the sends, reads everything back, and returns the numbers of the acknowledged messages that are missing.
func (t *Traffic) Lost() ([]string, error) {
	if err := t.input.Close(); err != nil {
		return nil, err
	}
	output, err := t.Wait()
	if err != nil {
		return nil, err
	}
	_, list, found := strings.Cut(output, "lost [")
	if !found {
		return nil, t.failure("it did not say what was lost")
	}
	list, _, _ = strings.Cut(list, "]")
	return strings.Fields(strings.ReplaceAll(list, ",", "")), nil
}

// Debuggable is the JVM flag that HoldSend needs of a broker.
const Debuggable = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"

var debugPort = regexp.MustCompile(`dt_socket at address: (\d+)`)

// HoldSend runs java/HoldSend.java on a master, and returns once one of its sends is held.
func (l *Lab) HoldSend(master *Server) error {
	port := debugPort.FindStringSubmatch(master.Output())
	if port == nil {
		return master.failure("it was not started as Debuggable")
	}
	debugger, err := l.JavaCommand(Java{}, "java", l.javaSource("HoldSend.java"), port[1])
	if err != nil {
		return err
	}
	return debugger.Await("held")
}
