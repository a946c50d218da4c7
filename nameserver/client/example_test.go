package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// A broker registers, and a producer finds it.
func Example() {
	ctx := context.Background()
	address, stop := startNameServer()
	defer stop()
	servers, err := client.New(ctx, client.FromList(address), client.Options{})
	check(err)
	defer servers.Close()

	registrar := client.NewRegistrar(servers, client.RegistrarOptions{})
	defer registrar.Close(ctx)
	_, err = registrar.Register(ctx, client.Broker{
		Cluster: "east", Name: "broker-a", Address: "10.0.0.1:10911",
		Topics: []protocol.TopicConfig{{Name: "orders", ReadQueues: 2, WriteQueues: 2, Perm: protocol.PermRead | protocol.PermWrite}},
	})
	check(err)

	resolver := client.NewResolver(servers, client.ResolverOptions{})
	defer resolver.Close()
	for range 2 {
		queue, err := resolver.Pick(ctx, "orders", client.Queue{})
		check(err)
		fmt.Println("send to queue", queue.ID, "at", queue.Master)
	}
	// Unordered output:
	// send to queue 0 at 10.0.0.1:10911
	// send to queue 1 at 10.0.0.1:10911
}

// A slave learns where its master is.
func ExampleRegistrar() {
	ctx := context.Background()
	address, stop := startNameServer()
	defer stop()
	servers, err := client.New(ctx, client.FromList(address), client.Options{})
	check(err)
	defer servers.Close()

	master := client.NewRegistrar(servers, client.RegistrarOptions{})
	defer master.Close(ctx)
	_, err = master.Register(ctx, client.Broker{Cluster: "east", Name: "broker-a", Address: "10.0.0.1:10911", HAAddress: "10.0.0.1:10912"})
	check(err)

	slave := client.NewRegistrar(servers, client.RegistrarOptions{Compress: true})
	defer slave.Close(ctx)
	registered, err := slave.Register(ctx, client.Broker{Cluster: "east", Name: "broker-a", ID: 1, Address: "10.0.0.2:10911"})
	check(err)
	fmt.Println("replicate from", registered.MasterHAAddress)
	// Output: replicate from 10.0.0.1:10912
}

func ExampleClient_PutKV() {
	ctx := context.Background()
	address, stop := startNameServer()
	defer stop()
	servers, err := client.New(ctx, client.FromList(address), client.Options{})
	check(err)
	defer servers.Close()

	if _, err := servers.GetKV(ctx, "ORDER_TOPIC_CONFIG", "orders"); errors.Is(err, client.ErrNotFound) {
		results, err := servers.PutKV(ctx, "ORDER_TOPIC_CONFIG", "orders", "broker-a:4")
		fmt.Println("servers:", len(results), "error:", err)
	}
	// Output: servers: 1 error: <nil>
}

func startNameServer() (address string, stop func()) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	config := nameserver.DefaultConfig()
	config.BindAddress, config.ListenPort, config.HTTPPort = "127.0.0.1", 0, 0
	config.KVConfigPath = filepath.Join(dir, "kvConfig.json")
	server, err := nameserver.New(config, logr.Discard())
	check(err)

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- server.Run(ctx) }()
	<-server.Listening()
	return server.Addr(), func() {
		cancel()
		check(errors.Join(<-stopped, os.RemoveAll(dir)))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
