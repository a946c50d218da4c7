package kv

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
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

const patience = 30 * time.Second

// link is the network between replicas and the API server.
type link struct {
	mu    sync.Mutex
	down  bool
	conns []net.Conn
	// failsInRead takes the link down at the next request that is not a watch.
	failsInRead atomic.Bool
}

func (l *link) dial(ctx context.Context, network, address string) (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.down {
		return nil, errors.New("connection refused")
	}
	conn, err := (&net.Dialer{}).DialContext(ctx, network, address)
	if err == nil {
		l.conns = append(l.conns, conn)
	}
	return conn, err
}

func (l *link) setDown(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = down
	for _, conn := range l.conns {
		conn.Close()
	}
}

type overLink struct {
	*link
	next http.RoundTripper
}

func (o overLink) RoundTrip(request *http.Request) (*http.Response, error) {
	if !request.URL.Query().Has("watch") && o.failsInRead.Swap(false) {
		o.setDown(true)
	}
	return o.next.RoundTrip(request)
}

type stalledWatches struct{ next http.RoundTripper }

func (s stalledWatches) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Query().Has("watch") {
		<-request.Context().Done()
	}
	return s.next.RoundTrip(request)
}

var _ = Describe("A table in a ConfigMap", Ordered, ContinueOnFailure, func() {
	var (
		cluster *envtest.Environment
		admin   client.Client
		pod     *rest.Config
		object  *corev1.ConfigMap
		mounted string
	)
	replicaOver := func(network *link) *Table {
		access := rest.CopyConfig(pod)
		access.Dial = network.dial
		access.Wrap(func(next http.RoundTripper) http.RoundTripper { return overLink{network, next} })
		configMap, err := store.NewConfigMap(access, "default/x-kv")
		Expect(err).NotTo(HaveOccurred())
		place := InConfigMap(configMap, mounted)
		table := mustOpen(place, roomy)
		table.custody.headStart = 0
		return table
	}
	replica := func() *Table { return replicaOver(&link{}) }
	stored := func(ctx context.Context) *corev1.ConfigMap {
		object.Data = nil // Get would keep keys that have gone.
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
		return object
	}

	BeforeAll(func(ctx SpecContext) {
		cluster = &envtest.Environment{ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: time.Minute}
		access, err := cluster.Start()
		Expect(err).NotTo(HaveOccurred(), "set KUBEBUILDER_ASSETS, or run make test")
		DeferCleanup(cluster.Stop)
		admin, err = client.New(access, client.Options{})
		Expect(err).NotTo(HaveOccurred())

		user, err := cluster.AddUser(envtest.User{Name: "pod"}, nil)
		Expect(err).NotTo(HaveOccurred())
		pod = user.Config()
		named := metav1.ObjectMeta{Namespace: "default", Name: "pod"}
		Expect(admin.Create(ctx, &rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: []string{"x-kv"},
			Verbs: []string{"get", "list", "watch", "update"},
		}}})).To(Succeed())
		Expect(admin.Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: named,
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: "pod"},
			Subjects:   []rbacv1.Subject{{Kind: "User", Name: "pod"}},
		})).To(Succeed())
	})

	BeforeEach(func(ctx SpecContext) {
		mounted = filepath.Join(GinkgoT().TempDir(), tableKey)
		object = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "x-kv"}}
		Expect(client.IgnoreNotFound(admin.Delete(ctx, object))).To(Succeed())
		Expect(admin.Create(ctx, object)).To(Succeed())
		Eventually(func() error { return replica().Delete(ctx, "", "") }, patience).Should(Succeed(), "the role takes effect")
	})

	It("loses no key of writers on different replicas, and shows them all to each", func(ctx SpecContext) {
		replicas := []*Table{replica(), replica(), replica(), replica()}
		for _, table := range replicas {
			run(table)
		}
		want := putConcurrently(ctx, 8, replicas[:3]...)
		Expect(replicas[0].MarkHadBrokers(ctx)).To(Succeed())
		for _, table := range replicas {
			Eventually(entries, patience).WithArguments(table, "ns").Should(Equal(want))
			Eventually(table.HadBrokers, patience).Should(BeTrue())
		}
	})

	It("deletes a key that this replica has yet to hear of", func(ctx SpecContext) {
		Expect(replica().Put(ctx, "ns", "k", "v")).To(Succeed())
		Expect(replica().Delete(ctx, "ns", "k")).To(Succeed())
		Expect(stored(ctx).Data[tableKey]).To(MatchJSON(`{"configTable":{"ns":{}}}`))
	})

	It("keeps the rest of the object", func(ctx SpecContext) {
		object.Labels, object.Annotations = map[string]string{"a": "b"}, map[string]string{"c": "d"}
		object.Data, object.BinaryData = map[string]string{"note": "mine"}, map[string][]byte{"blob": {0xff}}
		Expect(admin.Update(ctx, object)).To(Succeed())
		Expect(replica().Put(ctx, "ns", "k", "v")).To(Succeed())
		object = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "x-kv"}}
		Expect(stored(ctx)).To(And(
			HaveField("Labels", HaveKey("a")), HaveField("Annotations", HaveKey("c")),
			HaveField("Data", And(HaveKey("note"), HaveKey(tableKey))), HaveField("BinaryData", HaveKey("blob")),
		))
	})

	It("takes what a ConfigMap can hold, and no more", func(ctx SpecContext) {
		table := replica()
		overhead := len(namespaces{}.with("ns", "k", "").encode())
		Expect(table.Put(ctx, "ns", "k", strings.Repeat("v", maxConfigMapTable-overhead))).To(Succeed())
		Expect(table.MarkHadBrokers(ctx)).To(Succeed())
		Expect(table.Put(ctx, "ns", "more", "v")).To(MatchError(ErrTooLarge))
	})

	It("keeps the last good table when someone damages or deletes the object", func(ctx SpecContext) {
		table := replica()
		log := run(table)
		Expect(table.Put(ctx, "ns", "k", "v")).To(Succeed())
		stored(ctx).Data[tableKey] = "{oops"
		Expect(admin.Update(ctx, object)).To(Succeed())
		Eventually(log, patience).Should(gbytes.Say("ConfigMap default/x-kv is damaged"))
		Expect(table.Put(ctx, "ns", "k", "new")).To(MatchError(ContainSubstring("damaged")))
		Expect(stored(ctx).Data[tableKey]).To(Equal("{oops"))

		Expect(admin.Delete(ctx, object)).To(Succeed())
		Expect(table.Put(ctx, "ns", "k", "new")).To(MatchError(ContainSubstring("not found")))
		Expect(entries(table, "ns")).To(Equal(map[string]string{"k": "v"}))
	})

	It("takes thousands of entries at once, beside another replica's", func(ctx SpecContext) {
		backup := Backup{"many": {}}
		for i := range 5000 {
			backup["many"][fmt.Sprint("topic-", i)] = "broker-a:4;broker-b:4"
		}
		table := replica()
		Expect(replica().Put(ctx, "ns", "k", "v")).To(Succeed())
		Expect(table.Import(ctx, backup.Encode(), false)).To(Equal(5000))
		backup["ns"] = map[string]string{"k": "v"}
		Expect(stored(ctx).Data[tableKey]).To(BeEquivalentTo(backup.Encode()))
	})

	It("is exported with a doubt while it is damaged, and is mended by an import that replaces it", func(ctx SpecContext) {
		table := replica()
		inDoubt := func() bool { _, inDoubt := table.Export(); return inDoubt }
		run(table)
		Expect(table.Put(ctx, "ns", "k", "v")).To(Succeed())
		Eventually(inDoubt, patience).Should(BeFalse())
		stored(ctx).Data[tableKey] = "{oops"
		Expect(admin.Update(ctx, object)).To(Succeed())
		Eventually(inDoubt, patience).Should(BeTrue())

		backup, _ := table.Export()
		_, err := table.Import(ctx, backup.Encode(), false)
		Expect(err).To(MatchError(ContainSubstring("damaged")))
		Expect(table.Import(ctx, backup.Encode(), true)).To(Equal(1))
		Expect(stored(ctx).Data[tableKey]).To(MatchJSON(tableOf(`"ns":{"k":"v"}`)))
		Eventually(inDoubt, patience).Should(BeFalse())
	})

	Context("that has lost the table", func() {
		const old = `{"configTable":{"ns":{"k":"v"}}}`
		storedTable := func(ctx context.Context) string { return stored(ctx).Data[tableKey] }
		recreate := func(ctx context.Context, data map[string]string) {
			Expect(admin.Delete(ctx, object)).To(Succeed())
			object = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "x-kv"}, Data: data}
			Expect(admin.Create(ctx, object)).To(Succeed())
		}
		// holder has the table, and hears of nothing until it is run.
		var holder *Table
		BeforeEach(func(ctx SpecContext) {
			holder = replica()
			Expect(holder.Put(ctx, "ns", "k", "v")).To(Succeed())
		})

		It("gets it back from the replicas, and keeps its other keys", func(ctx SpecContext) {
			other := replica()
			run(holder)
			run(other)
			Eventually(entries, patience).WithArguments(other, "ns").Should(HaveKey("k"))
			recreate(ctx, map[string]string{"kvConfig.json.roster": "another's"})
			Eventually(storedTable, patience).WithContext(ctx).Should(MatchJSON(old))
			Expect(object.Data).To(HaveKeyWithValue("kvConfig.json.roster", "another's"))
			Expect(entries(holder, "ns")).To(HaveKey("k"))
			Expect(entries(other, "ns")).To(HaveKey("k"))
		})

		It("gets it back when only the key was removed, and the log says so", func(ctx SpecContext) {
			delete(stored(ctx).Data, tableKey)
			Expect(admin.Update(ctx, object)).To(Succeed())
			Eventually(run(holder), patience).Should(gbytes.Say("Put the key-value config back"))
			Expect(storedTable(ctx)).To(MatchJSON(old))
		})

		It("keeps the old entries through a write in that moment", func(ctx SpecContext) {
			recreate(ctx, nil)
			Expect(holder.Put(ctx, "ns", "new", "v")).To(Succeed())
			Expect(storedTable(ctx)).To(MatchJSON(tableOf(`"ns":{"k":"v","new":"v"}`)))
		})

		It("keeps them through a write to a replica that never saw them", func(ctx SpecContext) {
			recreate(ctx, nil)
			newcomer := replica()
			newcomer.custody.headStart = patience
			written := make(chan error, 1)
			go func() { written <- newcomer.Put(ctx, "ns", "new", "v") }()
			Consistently(written).ShouldNot(Receive())
			run(holder)
			Eventually(written, patience).Should(Receive(Succeed()))
			Expect(storedTable(ctx)).To(MatchJSON(tableOf(`"ns":{"k":"v","new":"v"}`)))
		})

		It("takes a write once the head start has passed with nothing put back", func(ctx SpecContext) {
			recreate(ctx, nil)
			newcomer := replica()
			newcomer.custody.headStart = 100 * time.Millisecond
			Expect(newcomer.Put(ctx, "ns", "new", "v")).To(Succeed())
			Expect(storedTable(ctx)).To(MatchJSON(tableOf(`"ns":{"new":"v"}`)))
		})

		It("gets it from a replica that has just started, though the API server is slow to begin a watch", func(ctx SpecContext) {
			access := rest.CopyConfig(pod)
			access.Wrap(func(next http.RoundTripper) http.RoundTripper { return stalledWatches{next} })
			configMap, err := store.NewConfigMap(access, "default/x-kv")
			Expect(err).NotTo(HaveOccurred())
			place := InConfigMap(configMap, mounted)
			starter := mustOpen(place, roomy)
			run(starter)
			Eventually(entries, patience).WithArguments(starter, "ns").Should(HaveKey("k"))
			recreate(ctx, nil)
			Expect(starter.Put(ctx, "ns", "new", "v")).To(Succeed())
			Expect(storedTable(ctx)).To(MatchJSON(tableOf(`"ns":{"k":"v","new":"v"}`)))
		})

		DescribeTable("keeps what it is given on purpose", func(ctx SpecContext, text string, want OmegaMatcher) {
			recreate(ctx, map[string]string{tableKey: text})
			run(holder)
			Eventually(entries, patience).WithArguments(holder, "ns").Should(want)
			Expect(storedTable(ctx)).To(Equal(text))
		},
			Entry("a backup", tableOf(`"ns":{"restored":"v"}`), Equal(map[string]string{"restored": "v"})),
			Entry("an empty table", tableOf(""), BeEmpty()),
			Entry("an empty text", "", BeEmpty()),
		)

		It("gets nothing from a mount, which may be of any age", func(ctx SpecContext) {
			Expect(os.WriteFile(mounted, []byte(tableOf(`"ns":{"stale":"v"}`)), 0o600)).To(Succeed())
			recreate(ctx, nil)
			starter := replica()
			run(starter)
			Eventually(entries, patience).WithArguments(starter, "ns").Should(BeEmpty())
			Expect(stored(ctx).Data).NotTo(HaveKey(tableKey))
			run(holder)
			Eventually(entries, patience).WithArguments(starter, "ns").Should(Equal(map[string]string{"k": "v"}))
		})

		// returning holds the old table, and has missed a write to it.
		returning := func(ctx context.Context, headStart time.Duration, cut func(*link)) *Table {
			network := &link{}
			table := replicaOver(network)
			table.custody.headStart = headStart
			log := run(table)
			Eventually(entries, patience).WithArguments(table, "ns").Should(HaveKey("k"))
			cut(network)
			Expect(holder.Put(ctx, "ns", "k", "newer")).To(Succeed())
			Eventually(log, patience).Should(gbytes.Say("Cannot follow"))
			recreate(ctx, nil)
			network.setDown(false)
			return table
		}
		atOnce := func(network *link) { network.setDown(true) }

		DescribeTable("gets it from a replica that kept up, before one that was cut off", func(ctx SpecContext, cut func(*link)) {
			table := returning(ctx, patience, cut)
			Consistently(storedTable, retryPause+500*time.Millisecond, 100*time.Millisecond).WithContext(ctx).Should(BeEmpty())
			Expect(entries(table, "ns")).To(HaveKeyWithValue("k", "v"))
			run(holder)
			Eventually(entries, patience).WithArguments(table, "ns").Should(HaveKeyWithValue("k", "newer"))
		},
			Entry("at any moment", atOnce),
			Entry("in the middle of a read", func(network *link) { network.failsInRead.Store(true) }),
		)

		It("gets it from one that was cut off, if no other has it", func(ctx SpecContext) {
			returning(ctx, 100*time.Millisecond, atOnce)
			Eventually(storedTable, patience).WithContext(ctx).Should(MatchJSON(old))
		})
	})

	It("catches up after an outage, and stores the marker that it could not", func(ctx SpecContext) {
		network := &link{}
		table := replicaOver(network)
		log := run(table)
		Expect(table.Put(ctx, "ns", "k", "old")).To(Succeed())
		network.setDown(true)
		Eventually(log, patience).Should(gbytes.Say("Cannot follow"))
		Expect(table.MarkHadBrokers(ctx)).NotTo(Succeed())
		Expect(replica().Put(ctx, "ns", "k", "new")).To(Succeed())

		network.setDown(false)
		Eventually(entries, patience).WithArguments(table, "ns").Should(HaveKeyWithValue("k", "new"))
		Eventually(stored, patience).WithContext(ctx).Should(HaveField("Data", HaveKey(flagKey)))
	})

	It("boots from the mount, reads, and fails writes clearly with the API server stopped", func(ctx SpecContext) {
		Expect(replica().Put(ctx, "ns", "k", "v")).To(Succeed())
		Expect(replica().MarkHadBrokers(ctx)).To(Succeed())
		for key, content := range stored(ctx).Data {
			Expect(os.WriteFile(filepath.Join(filepath.Dir(mounted), key), []byte(content), 0o600)).To(Succeed())
		}
		Expect(cluster.ControlPlane.APIServer.Stop()).To(Succeed())

		table := replica()
		run(table)
		Expect(table.HadBrokers()).To(BeTrue())
		Expect(table.Put(ctx, "ns", "k", "new")).To(MatchError(ContainSubstring("API server cannot be reached")))
		Expect(entries(table, "ns")).To(Equal(map[string]string{"k": "v"}))
	})
})
