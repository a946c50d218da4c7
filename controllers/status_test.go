package controllers_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func summary(topics int, firstHand bool, digest string) string {
	return fmt.Sprintf(`{"ready":true,"topics":%d,"brokers":[{"cluster":"C","name":"b-a","id":0,"firstHand":%t,"digest":%q}]}`,
		topics, firstHand, digest)
}

func coldSummary(reason, until string) string {
	if until != "" {
		until = fmt.Sprintf(`,"until":%q`, until)
	}
	return fmt.Sprintf(`{"ready":false,"topics":0,"brokers":[],"cold":{"reason":%q%s}}`, reason, until)
}

// unreadySummary is that of a replica that is starting, or of a cold one of the first release.
const unreadySummary = `{"ready":false,"topics":0,"brokers":[]}`

var _ = Describe("Status", func() {
	It("is in progress for kstatus before the operator has seen the resource", func() {
		manifest := nameServer{"default", "x"}.manifest("{}")
		Expect(api.Create(ctx, manifest, client.DryRunAll)).To(Succeed())
		Expect(must(kstatus.Compute(manifest)).Status).To(Equal(kstatus.InProgressStatus))
	})

	It("follows the pods to ready and back", func() {
		server := newServer("{}")
		Eventually(server.conditions).Should(And(beProgressing("pod x-0 does not exist"), haveCondition("Ready", "False", "Progressing")))
		Expect(server.kstatus()).To(Equal(kstatus.InProgressStatus))

		server.serve()
		Expect(server.kstatus()).To(Equal(kstatus.CurrentStatus))
		Expect(server.conditions()).NotTo(ContainElement(HaveField("Type", BeElementOf("Reconciling", "Stalled"))))
		Expect(server.conditions()).To(HaveEach(HaveField("ObservedGeneration", server.get().Generation)))
		Expect(server.status().Addresses).To(Equal(server.listed()))

		server.startPod(1, starting())
		Eventually(server.conditions).Should(beProgressing("pod x-1 is not ready"))
		Expect(server.status()).To(And(HaveField("Replicas", int32(3)), HaveField("ReadyReplicas", int32(2))))
	})

	Describe("of a cold replica", func() {
		const reason, until = `it waits for "b-a/0"`, "2030-01-01T14:00:34.2+02:00"
		const note = `is cold until 12:00:35 UTC at the latest, because it waits for "b-a/0"`
		say := func(message string) OmegaMatcher {
			return ContainElements(
				And(HaveField("Type", "Ready"), HaveField("Message", message)),
				And(HaveField("Type", "Reconciling"), HaveField("Message", message)))
		}

		It("gives the reason and the limit, and is not rewritten while they stand", func() {
			server := newServer("{replicas: 1}")
			answer := server.startAnswering(0, starting(), unreadySummary)
			Eventually(server.conditions).Should(say("pod x-0 is not ready"))

			answer.Store(coldSummary(reason, until))
			Eventually(server.conditions).Should(say("pod x-0 " + note))
			server.awaitQuiet()
			Consistently(server.get, 1500*time.Millisecond).Should(HaveField("ResourceVersion", server.get().ResourceVersion))

			answer.Store(coldSummary("it hears nobody", ""))
			Eventually(server.conditions).Should(say("pod x-0 is cold until a broker or a peer is in reach, because it hears nobody"))
			server.serve()
		})

		It("is given when another pod is awaited first", func() {
			server := newServer("{}")
			server.startAnswering(1, starting(), coldSummary(reason, until))
			server.startAnswering(2, starting(), coldSummary(reason, until))
			Eventually(server.conditions).Should(say("pod x-0 does not exist; pod x-1 " + note + "; also cold: x-2"))
		})

		It("is given when that has stalled the NameServer", func() {
			server := newServer("{replicas: 2}")
			longUnready := starting()
			longUnready.Conditions = []corev1.PodCondition{
				{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(time.Now().Add(-time.Hour))},
			}
			server.startAnswering(0, starting(), coldSummary(reason, until))
			server.startAnswering(1, longUnready, coldSummary("it hears nobody", ""))
			Eventually(server.conditions).Should(beStalled("ReplicaFailed", "pod x-1 is cold until a broker", "also cold: x-0"))
		})

		It("does not wait for the next poll when a starting replica turns cold", func() {
			options := defaultOptions()
			options.PollInterval = time.Hour
			restartOperator(api.operatorConfig, options)
			server := newServer("{replicas: 1}")
			answer := server.startAnswering(0, starting(), unreadySummary)
			Eventually(server.conditions).Should(say("pod x-0 is not ready"))
			server.awaitQuiet()

			answer.Store(coldSummary(reason, until))
			Eventually(server.conditions).Should(say("pod x-0 " + note))
		})
	})

	It("says what the API server refuses, and tries again", func() {
		server := nameServer{newNamespace(), "x"}
		none := corev1.ResourceList{corev1.ResourceServices: resource.MustParse("0")}
		quota := &corev1.ResourceQuota{ObjectMeta: server.meta(""), Spec: corev1.ResourceQuotaSpec{Hard: none}}
		Expect(api.Create(ctx, quota)).To(Succeed())
		quota.Status = corev1.ResourceQuotaStatus{Hard: none, Used: none}
		Expect(api.Status().Update(ctx, quota)).To(Succeed())

		server.create("{}")
		Eventually(server.conditions).Should(haveCondition("Reconciling", "True", "Retrying", "Service", "exceeded quota"))
		Expect(api.Delete(ctx, quota)).To(Succeed())
		Eventually(server.conditions).Should(beProgressing())
	})

	It("fills the columns of kubectl get", func() {
		server := newServer("{replicas: 1}")
		server.startReplica(0, summary(12, true, "d"))
		Eventually(server.row).Should(And(
			HaveKeyWithValue("Ready", "1"), HaveKeyWithValue("Desired", "1"), HaveKeyWithValue("Status", "Serving"),
			HaveKeyWithValue("Brokers", "1"), HaveKeyWithValue("Topics", "12"), HaveKeyWithValue("Routes", "Agreed"),
			HaveKeyWithValue("Address", "x."+server.namespace+".svc:9876"),
		))
	})

	It("serves kubectl scale", func() {
		server := newServer("{}").serve()
		scale := &autoscalingv1.Scale{}
		Expect(api.SubResource("scale").Get(ctx, server.get(), scale)).To(Succeed())
		Expect(scale.Status).To(Equal(autoscalingv1.ScaleStatus{Replicas: 3, Selector: "namesrv.dev/name=x"}))

		scaleTo := func(replicas int32) error {
			scale.ResourceVersion, scale.Spec.Replicas = "", replicas
			return api.SubResource("scale").Update(ctx, server.get(), client.WithSubResourceBody(scale))
		}
		Expect(scaleTo(0)).To(MatchError(ContainSubstring("greater than or equal to 1")))
		Expect(scaleTo(5)).To(Succeed())
		Eventually(server.statefulSet).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(5))))
	})

	It("names the replica and the broker that are at odds for longer than a period, once", func() {
		server := newServer("{config: {registrationPeriodSeconds: '1'}}")
		server.startReplica(0, summary(2, true, "d"))
		borrower := server.startReplica(1, summary(2, true, "d"))
		dissenter := server.startReplica(2, summary(2, true, "d"))
		Eventually(server.conditions).Should(And(beServing(), haveCondition("RoutesAgree", "True", "Agreed")))

		borrower.Store(summary(2, false, "d"))
		dissenter.Store(summary(1, true, "e"))
		Eventually(server.conditions).Should(haveCondition("RoutesAgree", "False", "RoutesDiffer",
			`x-2 has other routes than x-0 for broker "b-a"`, `x-1 does not hear broker "b-a"`))
		Expect(server.kstatus()).To(Equal(kstatus.CurrentStatus))

		dissenter.Store(summary(2, true, "d"))
		Eventually(server.conditions).Should(haveCondition("RoutesAgree", "False", "BrokerPartlyHeard", "x-1"))
		Eventually(server.events).Should(ContainElement(HavePrefix("Warning BrokerPartlyHeard")))
		server.awaitQuiet()
		Expect(strings.Count(strings.Join(server.events(), "\n"), "RoutesDiffer")).To(Equal(1))

		borrower.Store(summary(2, true, "d"))
		Eventually(server.conditions).Should(haveCondition("RoutesAgree", "True", "Agreed"))
	})
})

// row is what kubectl get -o wide prints, by column.
func (s nameServer) row() map[string]string {
	request := must(kubernetes.NewForConfig(api.environment.Config)).RESTClient().Get().
		AbsPath("/apis/namesrv.dev/v1alpha1/namespaces", s.namespace, "nameservers", s.name).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
	var table metav1.Table
	Expect(json.Unmarshal(must(request.DoRaw(ctx)), &table)).To(Succeed())
	row := map[string]string{}
	for i, column := range table.ColumnDefinitions {
		row[column.Name] = fmt.Sprint(table.Rows[0].Cells[i])
	}
	return row
}
