package hosts_test

import (
	"fmt"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
)

// This file does the part of Docker's networks.

type publishedPort struct {
	HostIP    string `json:"host_ip"`
	Published string
	Target    int
}

// inNetwork runs this machine's shell in a container's network.
func (c container) inNetwork(script string) {
	GinkgoHelper()
	output(start(exec.Command("nsenter", "--net="+c.network(), "sh", "-ec", script)))
}

// link joins two containers by 172.30.SUBNET.0/24, and returns their addresses in it.
func link(subnet int, first, second container) (firstIP, secondIP string) {
	GinkgoHelper()
	first.inNetwork(fmt.Sprintf("ip link add eth%d type veth peer name eth%[1]d netns %s", subnet, readFile(second.dir+"/pid")))
	for i, c := range []container{first, second} {
		c.inNetwork(fmt.Sprintf("ip address add 172.30.%d.%d/24 dev eth%[1]d; ip link set eth%[1]d up", subnet, i+1))
	}
	return fmt.Sprintf("172.30.%d.1", subnet), fmt.Sprintf("172.30.%d.2", subnet)
}

// publish forwards a host's ports to a container's address.
func (c container) publish(ports []publishedPort, to string) {
	GinkgoHelper()
	var rules strings.Builder
	for _, port := range ports {
		fmt.Fprintf(&rules, "ip daddr %s tcp dport %s dnat to %s:%d\n", port.HostIP, port.Published, to, port.Target)
	}
	c.inNetwork(fmt.Sprintf(`echo 1 >/proc/sys/net/ipv4/conf/all/route_localnet
		nft 'table ip published {
			chain out { type nat hook output priority -100; %s }
			chain back { type nat hook postrouting priority 100; ip daddr %s masquerade; }
		}'`, rules.String(), to))
}
