package e2e_test

import (
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A site is one scenario's namespace. Scenarios run side by side, since they mostly wait.
type site struct{ namespace string }

func siteNamed(name string) site { return site{"namesrv-e2e-" + name} }

// open creates the namespace until the calling spec, or its Ordered container, ends.
func (s site) open() {
	GinkgoHelper()
	createNamespace(s.namespace)
	DeferCleanup(func() {
		if CurrentSpecReport().Failed() {
			s.describe()
		}
		s.kubectl("delete", "namespace", s.namespace, "--wait=false")
	})
}

// createNamespace holds every pod of the suite to the restricted Pod Security level.
func createNamespace(name string) {
	GinkgoHelper()
	labels := map[string]string{suiteLabel: "true", "pod-security.kubernetes.io/enforce": "restricted"}
	Expect(objects.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}})).To(Succeed())
	Eventually(site{name}.get).WithArguments("default", &corev1.ServiceAccount{}).Should(Succeed())
}

func (s site) describe() {
	for _, args := range [][]string{
		{"get", "pods", "-o", "wide"},
		{"get", "nameservers", "-o", "yaml"},
		{"get", "events", "--field-selector", "type=Warning"},
		{"logs", "--selector", "!none", "--all-containers", "--prefix", "--tail", "40", "--ignore-errors"},
		{"logs", "--namespace", operatorNamespace, "deployment/" + release, "--tail", "20"},
	} {
		output, err := s.try("", args...)
		GinkgoWriter.Println("kubectl", args, "\n"+output, err)
	}
}

func (s site) try(input string, args ...string) (string, error) {
	return try(input, "kubectl", s.kubectlArgs(args...)...)
}

func (s site) kubectlArgs(args ...string) []string {
	return kubectlArgs(append([]string{"--namespace", s.namespace}, args...)...)
}

func (s site) kubectl(args ...string) string {
	GinkgoHelper()
	return must(s.try("", args...))
}

func (s site) exec(pod string, command ...string) (string, error) {
	return s.try("", append([]string{"exec", pod, "--"}, command...)...)
}

func (s site) execIn(pod, container string, command ...string) (string, error) {
	return s.try("", append([]string{"exec", pod, "--container", container, "--"}, command...)...)
}

func (s site) apply(manifest string) {
	GinkgoHelper()
	must(s.try(manifest, "apply", "--filename", "-"))
}

func (s site) get(name string, object client.Object) error {
	return objects.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, object)
}

func (s site) pod(name string) (*corev1.Pod, error) {
	var pod corev1.Pod
	return &pod, s.get(name, &pod)
}

func (s site) awaitPod(name string) {
	GinkgoHelper()
	Eventually(s.pod).WithArguments(name).Should(beReady())
}

func beReady() OmegaMatcher {
	ready := And(HaveField("Type", corev1.PodReady), HaveField("Status", corev1.ConditionTrue))
	return And(HaveField("DeletionTimestamp", BeNil()), HaveField("Status.Conditions", ContainElement(ready)))
}

// containers identifies the running containers of pods: it changes when any of them restarts.
func (s site) containers(pods ...string) (ids []string) {
	GinkgoHelper()
	for _, name := range pods {
		pod, err := s.pod(name)
		Expect(pod, err).To(beReady())
		for _, container := range pod.Status.ContainerStatuses {
			ids = append(ids, container.ContainerID)
		}
	}
	return ids
}

func (s site) podAddresses(pods ...string) (addresses []string) {
	GinkgoHelper()
	for _, name := range pods {
		pod, err := s.pod(name)
		Expect(pod, err).To(beReady())
		addresses = append(addresses, pod.Status.PodIP)
	}
	return addresses
}

// sample is a file of config/samples, with the images that the cluster has.
func sample(name string) string {
	GinkgoHelper()
	content, err := os.ReadFile(root + "config/samples/" + name + ".yaml")
	Expect(err).NotTo(HaveOccurred())
	manifest := regexp.MustCompile(`localhost/namesrv-operator:\S+`).ReplaceAllLiteralString(string(content), image)
	return strings.ReplaceAll(manifest, "apache/rocketmq:5.5.0", peersImage)
}
