package testbed

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// Broker returns the master of a group in the cluster "east", with the topics "orders" and "payments".
func Broker(name string) client.Broker {
	const readWrite = protocol.PermRead | protocol.PermWrite
	return client.Broker{
		Cluster: "east", Name: name, Address: name + ".invalid:10911",
		Topics: []protocol.TopicConfig{
			{Name: "orders", ReadQueues: 8, WriteQueues: 4, Perm: readWrite},
			{Name: "payments", ReadQueues: 1, WriteQueues: 1, Perm: readWrite},
		},
	}
}

// Register keeps broker registered until the spec ends or c is closed.
func Register(c *client.Client, broker client.Broker, options client.RegistrarOptions) *client.Registrar {
	GinkgoHelper()
	registrar := client.NewRegistrar(c, options)
	Expect(registrar.Register(context.Background(), broker)).Error().NotTo(HaveOccurred())
	return registrar
}
