package controllers_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"namesrv.dev/operator/api/v1alpha1"
)

var (
	ctx = context.Background()

	// api is the API server of the running spec, and operator the operator that works against it.
	api      *apiServer
	operator *runningOperator
)

func TestControllers(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(45 * time.Second)
	SetDefaultEventuallyPollingInterval(25 * time.Millisecond)
	SetDefaultConsistentlyDuration(3 * pollInterval)
	SetDefaultConsistentlyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "Controllers")
}

var _ = BeforeSuite(func() {
	log.SetLogger(GinkgoLogr)
	klog.SetLogger(GinkgoLogr)
	api = startAPIServer("10.96.0.0/16", "192.0.2.1")
	DeferCleanup(api.environment.Stop)
	DeferCleanup(api.observeStatefulSets())
	operator = startOperator(api.operatorConfig, defaultOptions())
	DeferCleanup(func() { operator.stop() })
})

// apiServer is a real API server with no other part of a cluster. Its client is an admin's.
type apiServer struct {
	client.WithWatch

	environment *envtest.Environment

	// operatorConfig has the rights of the generated ClusterRole and no others.
	operatorConfig *rest.Config
}

// startAPIServer takes an address to advertise only because its family must be that of the Services. Nothing dials it.
func startAPIServer(serviceRange, advertisedAddress string) *apiServer {
	Expect(os.Getenv("KUBEBUILDER_ASSETS")).NotTo(BeEmpty(),
		"set KUBEBUILDER_ASSETS to a directory with etcd and kube-apiserver, or run make test")
	environment := &envtest.Environment{
		CRDDirectoryPaths:        []string{"../config/crd/bases"},
		ErrorIfCRDPathMissing:    true,
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 2 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
	}
	environment.ControlPlane.GetAPIServer().Configure().
		Set("service-cluster-ip-range", serviceRange).
		Set("advertise-address", advertisedAddress).
		Set("bind-address", "127.0.0.1").
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	config := must(environment.Start())

	scheme := runtime.NewScheme()
	Expect(errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme))).To(Succeed())
	server := &apiServer{WithWatch: must(client.NewWithWatch(config, client.Options{Scheme: scheme})), environment: environment}

	role := generatedRole()
	Expect(server.Create(ctx, role)).To(Succeed())
	Expect(server.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "operator"}},
	})).To(Succeed())
	server.operatorConfig = server.user("operator")
	return server
}

func (s *apiServer) user(name string) *rest.Config {
	return must(s.environment.AddUser(envtest.User{Name: name}, &rest.Config{QPS: -1})).Config()
}

func generatedRole() *rbacv1.ClusterRole {
	role := &rbacv1.ClusterRole{}
	Expect(yaml.UnmarshalStrict(must(os.ReadFile("../config/rbac/role.yaml")), role)).To(Succeed())
	return role
}

func must[T any](value T, err error) T {
	ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return value
}
