package controllers_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"namesrv.dev/operator/controllers"
	"namesrv.dev/operator/controllers/internal/resources"
)

const pollInterval = 200 * time.Millisecond

func defaultOptions() controllers.Options {
	return controllers.Options{
		Settings:       resources.Settings{Image: "example.com/namesrv:1", PullPolicy: corev1.PullNever, OperatorNamespace: "operators"},
		MetricsAddress: "0",
		ProbeAddress:   "0",
		PollInterval:   pollInterval,
	}
}

// runningOperator is the operator in this process. It notes every write that it sends.
type runningOperator struct {
	stop func()

	mutex  sync.Mutex
	writes []string
}

func startOperator(config *rest.Config, options controllers.Options) *runningOperator {
	running := &runningOperator{}
	config = rest.CopyConfig(config)
	config.Wrap(running.noteWrites)

	runCtx, cancel := context.WithCancel(ctx)
	done := make(chan error, 1)
	go func() { done <- controllers.Run(runCtx, config, options) }()
	running.stop = sync.OnceFunc(func() {
		cancel()
		Eventually(done).Should(Receive(Succeed()))
	})
	return running
}

// restartOperator replaces the operator for the rest of the spec.
func restartOperator(config *rest.Config, options controllers.Options) {
	operator.stop()
	operator = startOperator(config, options)
	DeferCleanup(func() {
		operator.stop()
		operator = startOperator(api.operatorConfig, defaultOptions())
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (o *runningOperator) noteWrites(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		if request.Method != http.MethodGet {
			o.mutex.Lock()
			o.writes = append(o.writes, request.Method+" "+request.URL.Path)
			o.mutex.Unlock()
		}
		return next.RoundTrip(request)
	})
}

func (o *runningOperator) writesTo(namespace string) []string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(o.writes), func(write string) bool {
		return !strings.Contains(write, "/namespaces/"+namespace+"/")
	})
}
