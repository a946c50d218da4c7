package client_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/internal/testbed/clientspecs"
	"namesrv.dev/operator/nameserver"
)

func TestClient(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	EnforceDefaultTimeoutsWhenUsingContexts()
	RunSpecs(t, "Client")
}

var _ = BeforeEach(testbed.ForbidLeaks)

var _ = Describe("With our server", clientspecs.Server{Address: func() string {
	return testbed.StartReplica(func(config *nameserver.Config) { config.OrderMessageEnable = true }).Address
}}.Describe)
