package controllers_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"namesrv.dev/operator/api/v1alpha1"
)

// newNamespace enforces the restricted Pod Security level, so every pod that a spec starts is checked against it.
func newNamespace() string {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	Expect(api.Create(ctx, namespace)).To(Succeed())
	return namespace.Name
}

// nameServer is a handle on a NameServer and its objects.
type nameServer struct{ namespace, name string }

// newServer makes the NameServer x, in a namespace of its own, and waits until the operator has dealt with it.
func newServer(spec string) nameServer {
	GinkgoHelper()
	return nameServer{newNamespace(), "x"}.create(spec)
}

func (s nameServer) create(spec string) nameServer {
	GinkgoHelper()
	Expect(api.Create(ctx, s.manifest(spec))).To(Succeed())
	DeferCleanup(s.delete)
	s.awaitOperator()
	return s
}

// manifest takes the spec as users write it, in YAML.
func (s nameServer) manifest(spec string) *unstructured.Unstructured {
	manifest := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal([]byte("apiVersion: namesrv.dev/v1alpha1\nkind: NameServer\nspec: "+spec), manifest)).To(Succeed())
	manifest.SetNamespace(s.namespace)
	manifest.SetName(s.name)
	return manifest
}

// edit applies a merge patch to the spec and waits until the operator has dealt with it.
func (s nameServer) edit(spec string) {
	GinkgoHelper()
	patch := must(yaml.YAMLToJSON([]byte("spec: " + spec)))
	Expect(api.Patch(ctx, s.manifest("{}"), client.RawPatch("application/merge-patch+json", patch))).To(Succeed())
	s.awaitOperator()
}

func (s nameServer) delete() {
	Expect(client.IgnoreNotFound(api.Delete(ctx, s.manifest("{}")))).To(Succeed())
}

func (s nameServer) awaitOperator() {
	GinkgoHelper()
	Eventually(s.get).Should(Satisfy(func(server *v1alpha1.NameServer) bool {
		return server.Status.ObservedGeneration == server.Generation
	}))
}

// awaitQuiet waits until the operator has sent no write for several polls.
func (s nameServer) awaitQuiet() {
	GinkgoHelper()
	last := -1
	Eventually(func() int {
		before := last
		last = len(operator.writesTo(s.namespace))
		return last - before
	}).WithPolling(3 * pollInterval).Should(BeZero())
}

func (s nameServer) get() *v1alpha1.NameServer {
	return must(get[v1alpha1.NameServer](s.namespace, s.name))
}

func (s nameServer) status() v1alpha1.NameServerStatus { return s.get().Status }
func (s nameServer) conditions() []metav1.Condition    { return s.status().Conditions }

// kstatus is the verdict of the library that Flux and others judge a resource with.
func (s nameServer) kstatus() kstatus.Status {
	object := s.manifest("{}")
	Expect(api.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
	return must(kstatus.Compute(object)).Status
}

func (s nameServer) statefulSet() *appsv1.StatefulSet {
	return must(get[appsv1.StatefulSet](s.namespace, s.name))
}

func (s nameServer) template() corev1.PodTemplateSpec { return s.statefulSet().Spec.Template }
func (s nameServer) container() corev1.Container      { return s.template().Spec.Containers[0] }

func (s nameServer) service(suffix string) *corev1.Service {
	return must(get[corev1.Service](s.namespace, s.name+suffix))
}

func (s nameServer) addresses() *corev1.ConfigMap {
	return must(get[corev1.ConfigMap](s.namespace, s.name+"-addresses"))
}

func (s nameServer) listed() []string {
	return strings.Split(s.addresses().Data["NAMESRV_ADDR"], ";")
}

// events returns "Type Reason: message" of each event.
func (s nameServer) events() []string {
	var list corev1.EventList
	Expect(api.List(ctx, &list, client.InNamespace(s.namespace), client.MatchingFields{"involvedObject.kind": "NameServer"})).To(Succeed())
	var events []string
	for _, event := range list.Items {
		events = append(events, event.Type+" "+event.Reason+": "+event.Message)
	}
	return events
}

func (s nameServer) meta(suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace, Name: s.name + suffix}
}

type object[T any] interface {
	*T
	client.Object
}

func get[T any, P object[T]](namespace, name string) (P, error) {
	found := P(new(T))
	return found, api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, found)
}

// lookUp returns a function to poll, which fails while the object does not exist.
func lookUp[T any, P object[T]](namespace, name string) func() (P, error) {
	return func() (P, error) { return get[T, P](namespace, name) }
}

// exists returns a function to poll.
func exists[T any, P object[T]](namespace, name string) func() (bool, error) {
	return func() (bool, error) {
		_, err := get[T, P](namespace, name)
		return err == nil, client.IgnoreNotFound(err)
	}
}

// change edits an object as kubectl edit would.
func change[T any, P object[T]](namespace, name string, edit func(P)) {
	GinkgoHelper()
	Expect(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		found := must(get[T, P](namespace, name))
		edit(found)
		return api.Update(ctx, found)
	})).To(Succeed())
}

func haveCondition(condition string, status metav1.ConditionStatus, reason string, messageParts ...string) types.GomegaMatcher {
	matchers := []types.GomegaMatcher{HaveField("Type", condition), HaveField("Status", status), HaveField("Reason", reason)}
	for _, part := range messageParts {
		matchers = append(matchers, HaveField("Message", ContainSubstring(part)))
	}
	return ContainElement(And(matchers...))
}

func beServing() types.GomegaMatcher { return haveCondition("Ready", "True", "Serving") }

func beProgressing(messageParts ...string) types.GomegaMatcher {
	return haveCondition("Reconciling", "True", "Progressing", messageParts...)
}

func beStalled(reason string, messageParts ...string) types.GomegaMatcher {
	return And(haveCondition("Stalled", "True", reason, messageParts...), haveCondition("Ready", "False", reason, messageParts...))
}
