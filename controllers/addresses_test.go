package controllers_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

var _ = Describe("The address list", func() {
	It("is whole at once, before any pod exists", func() {
		server := newServer("{}")
		ip := func(suffix string) string { return server.service(suffix).Spec.ClusterIP }
		Expect(server.addresses().Data).To(Equal(map[string]string{
			"NAMESRV_ADDR":     fmt.Sprintf("x-0.%[1]s.svc:9876;x-1.%[1]s.svc:9876;x-2.%[1]s.svc:9876", server.namespace),
			"NAMESRV_ADDR_IP":  fmt.Sprintf("%s:9876;%s:9876;%s:9876", ip("-0"), ip("-1"), ip("-2")),
			"NAMESRV_SERVICE":  "x." + server.namespace + ".svc:9876",
			"NAMESRV_ADDR_URL": "http://x." + server.namespace + ".svc:8080/rocketmq/nsaddr",
			"NAMESRV_DOMAIN":   "x." + server.namespace + ".svc:8080",
			"NAMESRV_HEADLESS": "x-peers." + server.namespace + ".svc:9876",
		}))
	})

	It("is not written through a rollout, a loss of all pods and a restart of the operator", func() {
		server := newServer("{}").serve()
		before := server.addresses()
		server.edit("{image: example.com/namesrv:2}")
		server.serve()
		for ordinal := range 3 {
			server.deletePod(ordinal)
		}
		Eventually(server.status).Should(HaveField("Replicas", BeZero()))
		restartOperator(api.operatorConfig, defaultOptions())
		server.edit("{image: example.com/namesrv:3}")
		server.serve()
		Expect(server.addresses()).To(Equal(before))
	})

	It("takes in a new replica once it serves, and restarts none of the others", func() {
		server := newServer("{replicas: 1}").serve()
		template := server.template()
		server.edit("{replicas: 3}")
		server.startPod(1, starting())
		Eventually(server.conditions).Should(beProgressing("pod x-1 is not ready"))
		Expect(server.listed()).To(HaveLen(1))

		server.startPod(1, ready())
		Eventually(server.status).Should(HaveField("Addresses", HaveLen(2)))
		Expect(server.listed()).To(HaveLen(2))
		server.deletePod(1)
		Expect(api.Delete(ctx, server.addresses())).To(Succeed())
		Eventually(lookUp[corev1.ConfigMap](server.namespace, "x-addresses")).Should(Not(BeNil()))
		Expect(server.listed()).To(HaveLen(2), "a list that is made again is the one that was lost")

		server.serve()
		Expect(server.listed()).To(HaveLen(3))
		Expect(server.template()).To(Equal(template))
	})

	It("drops an old replica before it stops, and keeps its Service for running clients", func() {
		server := newServer("{}").serve()
		server.awaitQuiet()
		template, retired, earlier := server.template(), server.service("-2"), len(operator.writesTo(server.namespace))

		server.edit("{replicas: 1}")
		Expect(server.listed()).To(HaveLen(1))
		Expect(server.template()).To(Equal(template))
		writes := slices.DeleteFunc(operator.writesTo(server.namespace)[earlier:], func(w string) bool { return strings.Contains(w, "/events") })
		Expect(writes[:2]).To(HaveExactElements(HaveSuffix("/configmaps/x-addresses"), HaveSuffix("/statefulsets/x")))
		Eventually(server.conditions).Should(beProgressing("scaling down from 3 to 1"))

		change(server.namespace, "x-2", func(s *corev1.Service) { s.Spec.Selector = map[string]string{"app": "other"} })
		Eventually(server.service).WithArguments("-2").Should(And(HaveField("UID", retired.UID), HaveField("Spec", retired.Spec)))
	})

	It("stays as it is when a replica's Service is deleted", func() {
		server := newServer("{}")
		before, deleted := server.addresses(), server.service("-1")
		Expect(api.Delete(ctx, deleted)).To(Succeed())
		Eventually(lookUp[corev1.Service](server.namespace, "x-1")).Should(HaveField("Spec.ClusterIP", deleted.Spec.ClusterIP))
		Expect(server.addresses()).To(Equal(before))
	})

	It("follows a replica's Service whose IP someone else took meanwhile", func() {
		server := newServer("{}")
		server.edit("{suspend: true}")
		deleted := server.service("-0")
		Expect(api.Delete(ctx, deleted)).To(Succeed())
		squatter := &corev1.Service{ObjectMeta: server.meta("-squatter"), Spec: deleted.Spec}
		Eventually(func() error { return api.Create(ctx, squatter) }).Should(Succeed())

		server.edit("{suspend: false}")
		Expect(server.addresses().Data["NAMESRV_ADDR_IP"]).To(HavePrefix(server.service("-0").Spec.ClusterIP + ":9876;"))
	})

	It("works with IPv6 Services and another cluster domain", func() {
		shared := api
		api = startAPIServer("fd00:10::/112", "2001:db8::1")
		DeferCleanup(func() { api = shared })
		DeferCleanup(api.environment.Stop)
		options := defaultOptions()
		options.ClusterDomain = "corp.example"
		DeferCleanup(startOperator(api.operatorConfig, options).stop)

		server := newServer("{replicas: 2}")
		Expect(server.addresses().Data).To(And(
			HaveKeyWithValue("NAMESRV_ADDR_IP", MatchRegexp(`^\[fd00:10::\w+]:9876;\[fd00:10::\w+]:9876$`)),
			HaveKeyWithValue("NAMESRV_ADDR", HavePrefix("x-0."+server.namespace+".svc.corp.example:9876;")),
			HaveKeyWithValue("NAMESRV_ADDR_URL", "http://x."+server.namespace+".svc.corp.example:8080/rocketmq/nsaddr"),
		))
		Expect(server.container().Args).To(ContainElement("--peers=x-peers." + server.namespace + ".svc.corp.example:8080"))

		deleted := server.service("-1")
		Expect(api.Delete(ctx, deleted)).To(Succeed())
		Eventually(lookUp[corev1.Service](server.namespace, "x-1")).Should(HaveField("Spec.ClusterIP", deleted.Spec.ClusterIP))
	})
})
