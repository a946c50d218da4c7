package children_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"namesrv.dev/operator/api/v1alpha1"
	"namesrv.dev/operator/controllers/internal/children"
)

func TestChildren(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Children")
}

var _ = Describe("A kind whose content cannot be corrected", func() {
	var (
		keeper children.Keeper
		want   *appsv1.DaemonSet
	)
	BeforeEach(func() {
		cluster := fake.NewFakeClient()
		owner := &v1alpha1.NameServer{ObjectMeta: metav1.ObjectMeta{Namespace: "space", Name: "x"}}
		keeper = children.Keeper{Owner: owner, Client: cluster, Live: cluster}
		want = &appsv1.DaemonSet{ObjectMeta: owner.ObjectMeta}
		want.Annotations = map[string]string{v1alpha1.OwnerAnnotation: "space/x"}
	})

	It("is refused before it is created", func(ctx context.Context) {
		_, err := children.Apply(ctx, keeper, want)
		Expect(err).To(MatchError(ContainSubstring("DaemonSet space/x: no rule")))
		Expect(keeper.Live.Get(ctx, client.ObjectKeyFromObject(want), want)).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})

	It("is refused when it exists", func(ctx context.Context) {
		Expect(keeper.Client.Create(ctx, want.DeepCopy())).To(Succeed())
		want.Spec.MinReadySeconds = 1
		_, err := children.Apply(ctx, keeper, want)
		Expect(err).To(MatchError(ContainSubstring("DaemonSet space/x: no rule")))
	})
})
