package controllers_test

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("Admission", func() {
	submit := func(name, spec string) error {
		return api.Create(ctx, nameServer{"default", name}.manifest(spec), client.DryRunAll, client.FieldValidation("Strict"))
	}

	DescribeTable("accepts a spec", func(spec string) { Expect(submit("x", spec)).To(Succeed()) },
		Entry("that is absent", "null"),
		Entry("that is empty", "{}"),
		Entry("with a request at its limit, in other units", "{resources: {requests: {cpu: 1, memory: 1024Mi}, limits: {cpu: 1000m, memory: 1Gi}}}"),
		Entry("with only requests", "{resources: {requests: {memory: 1Gi}}}"),
		Entry("with well-known labels", "{labels: {app.kubernetes.io/part-of: shop, empty: ''}}"),
		Entry("with Java's default for the controller", "{config: {enableControllerInNamesrv: 'false'}}"),
		Entry("with the controller and its switches", "{controller: {}, config: {enableElectUncleanMaster: 'true', notifyBrokerRoleChanged: 'false'}}"),
		Entry("with keys of a controller that is off, as the first release did", "{config: {controllerDLegerPeers: a, controllerAddress: b}}"),
		Entry("with IPv6 source ranges", "{externalService: {loadBalancerSourceRanges: ['2001:db8::/32']}}"),
	)

	DescribeTable("refuses a name, and says what to do", func(name, advice string) {
		Expect(submit(name, "{}")).To(MatchError(ContainSubstring(advice)))
	},
		Entry(nil, "x-0", "does not end in -NUMBER"),
		Entry(nil, "x-peers", "does not end in -NUMBER"),
		Entry(nil, "x-external", "does not end in -NUMBER"),
		Entry(nil, "1st", "start the name with a letter"),
		Entry(nil, "a.b", "use no dots"),
		Entry(nil, strings.Repeat("a", 53), "shorten the name"),
	)

	DescribeTable("refuses a spec, and says what to do", func(spec, advice string) {
		Expect(submit("x", spec)).To(MatchError(ContainSubstring(advice)))
	},
		Entry(nil, "{replicas: 0}", "greater than or equal to 1"),
		Entry(nil, "{replicas: 3000}", "less than or equal to 32"),
		Entry(nil, "{size: 3}", `unknown field "spec.size"`),
		Entry(nil, "{image: 'a b'}", "spec.image"),
		Entry(nil, "{imagePullPolicy: always}", `"Always"`),
		Entry(nil, "{resources: {requests: {memory: 1Gi}, limits: {memory: 512Mi}}}", "lower the request"),
		Entry(nil, "{resources: {requests: {cpu: 2}, limits: {cpu: 500m}}}", "lower the request"),
		Entry(nil, "{labels: {namesrv.dev/name: other}}", "the operator sets them"),
		Entry(nil, "{labels: {app.kubernetes.io/name: other}}", "the operator sets them"),
		Entry(nil, "{labels: {'a b': c}}", "write each key as NAME"),
		Entry(nil, "{labels: {a: 'b c'}}", "spec.labels.a"),
		Entry(nil, "{annotations: {namesrv.dev/owner: a/b}}", "the operator sets them"),
		Entry(nil, "{annotations: {'a,b': c}}", "write each key as NAME"),
		Entry(nil, "{config: {supportActingMaster: true}}", "must be of type string"),
		Entry(nil, "{config: {'--pprof': 'true'}}", "as in namesrv.properties"),
		Entry(nil, "{config: {'peers=a': b}}", "as in namesrv.properties"),
		Entry(nil, "{config: {listenPort: '1'}}", "the operator sets them"),
		Entry(nil, "{config: {remoteConfigUpdate: 'true'}}", "the operator sets them"),
		Entry(nil, "{config: {tls.server.mode: enforcing}}", "use spec.tls"),
		Entry(nil, "{config: {signatureMode: audit}}", "use spec.credentials"),
		Entry(nil, "{config: {enableControllerInNamesrv: 'true'}}", "use spec.controller"),
		Entry(nil, "{controller: {}, config: {enableControllerInNamesrv: 'false'}}", "the operator places the controller"),
		Entry(nil, "{controller: {}, config: {controllerDLegerPeers: a}}", "the operator places the controller"),
		Entry(nil, "{controller: {enabled: false}}", `unknown field "spec.controller.enabled"`),
		Entry(nil, "{config: {registrationPeriodSeconds: 30s}}", "a whole number"),
		Entry(nil, "{config: {drainSeconds: '-1'}}", "a whole number"),
		Entry(nil, "{config: {shutdownWaitTimeSeconds: 1m}}", "a whole number"),
		Entry(nil, "{externalService: {type: ClusterIP}}", `"LoadBalancer"`),
		Entry(nil, "{externalService: {type: NodePort, loadBalancerSourceRanges: [10.0.0.0/8]}}", "set type to LoadBalancer"),
		Entry(nil, "{externalService: {loadBalancerSourceRanges: [10.0.0.1]}}", "as a CIDR"),
		Entry(nil, "{externalService: {}, networkPolicy: {}}", "in networkPolicy.clients"),
		Entry(nil, "{copyAddressesTo: [Orders]}", "spec.copyAddressesTo[0]"),
		Entry(nil, "{tls: {}}", "spec.tls.secretName: Required"),
		Entry(nil, "{tls: {secretName: a, mode: Permissive, clientAuth: Require}}", "set mode to Enforcing"),
		Entry(nil, "{credentials: {secretName: a, mode: Off}}", "spec.credentials.mode"),
	)

	It("refuses in spec.config every key that the operator wires", func() {
		server := nameServer{newNamespace(), "x"}
		server.putSecret("a", nil)
		server.create("{tls: {secretName: a, clientAuth: Require}, credentials: {secretName: a}, controller: {}}")
		for _, arg := range server.container().Args {
			if key, _, _ := strings.Cut(arg[2:], "="); key != "drainSeconds" {
				Expect(submit("x", "{controller: {}, config: {"+key+": a}}")).To(MatchError(MatchRegexp("spec.config|the operator places")), key)
			}
		}
	})

	It("accepts every sample, with its pods, under the restricted Pod Security level", func() {
		files := must(filepath.Glob("../config/samples/*.yaml"))
		Expect(files).To(HaveLen(8))
		for _, file := range files {
			namespace := newNamespace()
			nameServer{namespace: namespace}.putSecret("rocketmq-tls", nil)
			nameServer{namespace: namespace}.putSecret("rocketmq-credentials", nil)
			for _, manifest := range readManifests(file) {
				manifest.SetNamespace(namespace)
				Expect(api.Create(ctx, manifest, client.FieldValidation("Strict"))).To(Succeed(), file)
				if manifest.GetKind() == "NameServer" {
					server := nameServer{namespace, manifest.GetName()}
					DeferCleanup(server.delete)
					server.awaitOperator()
					server.serve()
				} else if pod, found := podOf(manifest); found {
					Expect(api.Create(ctx, pod, client.DryRunAll)).To(Succeed(), file)
				}
			}
		}
	})
})

func readManifests(file string) []*unstructured.Unstructured {
	var manifests []*unstructured.Unstructured
	documents := yaml.NewYAMLReader(bufio.NewReader(strings.NewReader(string(must(os.ReadFile(file))))))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return manifests
		}
		manifest := &unstructured.Unstructured{}
		Expect(yaml.Unmarshal(must(document, err), manifest)).To(Succeed())
		manifests = append(manifests, manifest)
	}
}

func podOf(workload *unstructured.Unstructured) (*corev1.Pod, bool) {
	template, found, err := unstructured.NestedMap(workload.Object, "spec", "template")
	pod := &corev1.Pod{}
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(must(template, err), pod)).To(Succeed())
	pod.Namespace, pod.Name = workload.GetNamespace(), workload.GetName()
	claims, _, err := unstructured.NestedSlice(workload.Object, "spec", "volumeClaimTemplates")
	for _, claim := range must(claims, err) {
		name := (&unstructured.Unstructured{Object: claim.(map[string]any)}).GetName()
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	}
	return pod, found
}
