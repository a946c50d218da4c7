package roster

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"namesrv.dev/operator/nameserver/internal/store"
)

var _ = Describe("A roster in a ConfigMap", Ordered, func() {
	var (
		access, readOnly *rest.Config
		admin            client.Client
		object           *corev1.ConfigMap
		mounted          string
	)
	a, b := broker("a"), broker("b")
	down := &rest.Config{Host: "https://127.0.0.1:1"}
	connect := func(cluster *rest.Config) *store.ConfigMap {
		configMap, err := store.NewConfigMap(cluster, "default/"+object.Name)
		Expect(err).NotTo(HaveOccurred())
		return configMap
	}
	startWith := func(cluster *rest.Config) *replica { return start(InConfigMap(connect(cluster), mounted)) }
	current := func() *corev1.ConfigMap {
		fresh := &corev1.ConfigMap{}
		Expect(admin.Get(context.Background(), client.ObjectKeyFromObject(object), fresh)).To(Succeed())
		return fresh
	}
	stored := func() string { return current().Data[configMapKey] }

	BeforeAll(func(ctx SpecContext) {
		cluster := &envtest.Environment{ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: time.Minute}
		var err error
		access, err = cluster.Start()
		Expect(err).NotTo(HaveOccurred(), "set KUBEBUILDER_ASSETS, or run make test")
		DeferCleanup(cluster.Stop)
		admin, err = client.New(access, client.Options{})
		Expect(err).NotTo(HaveOccurred())

		meta := metav1.ObjectMeta{Namespace: "default", Name: "reader"}
		Expect(admin.Create(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get", "list", "watch"}},
		}})).To(Succeed())
		Expect(admin.Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "reader"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "reader"}},
		})).To(Succeed())
		readOnly = rest.CopyConfig(access)
		readOnly.Impersonate.UserName = "reader"
	})

	BeforeEach(func(ctx SpecContext) {
		GinkgoT().Setenv("XDG_CACHE_HOME", "")
		mounted = filepath.Join(GinkgoT().TempDir(), "kvConfig.json")
		object = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "kv-"}, Data: map[string]string{configMapKey: text(a)}}
		Expect(admin.Create(ctx, object)).To(Succeed())
	})

	// restartUntil allows for a busy machine, on which a start may give the API server up.
	restartUntil := func(cluster *rest.Config, logged string) (r *replica) {
		GinkgoHelper()
		Eventually(func() *gbytes.Buffer {
			if r != nil {
				r.stop()
			}
			r = startWith(cluster)
			return r.log
		}).Should(gbytes.Say(logged))
		return r
	}

	It("is read afresh, and not written while the brokers stay", func() {
		r := restartUntil(access, "Read the roster.*ConfigMap").has(warm, a)
		Expect(r.recalled).To(Equal([]listing{a}))
		Consistently(current).Should(HaveField("ResourceVersion", object.ResourceVersion))
	})

	It("settles on the longer one while replicas disagree", func() {
		one, other := startWith(access).has(warm, a, b), startWith(access).has(warm, a, b)
		Eventually(stored).Should(Equal(text(a, b)))
		one.has(warm, a, b, broker("c"))
		Eventually(stored).Should(Equal(text(a, b, broker("c"))))
		one.has(warm, a)
		Eventually(stored).Should(Equal(text(a, b)))
		Consistently(current).Should(HaveField("ResourceVersion", current().ResourceVersion))
		other.has(warm, a)
		Eventually(stored).Should(Equal(text(a)))
	})

	It("is put back into a ConfigMap that was deleted and made again", func(ctx SpecContext) {
		startWith(access).has(warm, a)
		Expect(admin.Delete(ctx, object)).To(Succeed())
		Expect(admin.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: object.Name}})).To(Succeed())
		Eventually(stored).Should(Equal(text(a)))
	})

	It("is not gone by if it may not be written", func(ctx SpecContext) {
		Expect(restartUntil(readOnly, "cannot be written.*cannot update").conclusive).To(BeFalse())
		object.Immutable = new(true)
		Expect(admin.Update(ctx, object)).To(Succeed())
		Expect(restartUntil(access, "cannot be written.*immutable").conclusive).To(BeFalse())
	})

	It("comes from the mount and the local copy while the API server is down", func() {
		cache := GinkgoT().TempDir()
		GinkgoT().Setenv("XDG_CACHE_HOME", cache)
		Expect(startWith(down).conclusive).To(BeFalse())
		Expect(os.WriteFile(mounted+suffix, []byte(text(a)), 0o600)).To(Succeed())
		r := startWith(down).has(warm, a, b)
		Expect(r.conclusive).To(BeTrue())
		Eventually(os.ReadFile).WithArguments(filepath.Join(cache, "nameserver", "roster")).Should(BeEquivalentTo(text(a, b)))

		r = startWith(down)
		Expect(r.conclusive).To(BeTrue())
		Expect(r.recalled).To(Equal([]listing{a, b}))
	})

	It("gives way to a key-value config that needs all the room", func(ctx SpecContext) {
		configMap := connect(access)
		r := start(InConfigMap(configMap, mounted)).has(warm, a)
		table := configMap.Document("kvConfig.json", mounted)
		held, err := table.Read(ctx, store.Content{})
		Expect(err).NotTo(HaveOccurred())
		Expect(table.Swap(ctx, held, strings.Repeat(" ", store.MaxConfigMapBytes-64))).Error().NotTo(HaveOccurred())
		Eventually(r.log).Should(gbytes.Say("Cannot store the roster.*Too long"))
		Expect(stored()).To(BeEmpty())
	})
})
