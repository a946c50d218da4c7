package resources

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

// KVTableKey is the key of the key-value config in its ConfigMap, which has other keys too.
const KVTableKey = "kvConfig.json"

// DeclaredDrainsKey is the one key there that the operator writes. The replicas watch it, so a change restarts none.
const DeclaredDrainsKey = KVTableKey + ".declared-drains"

// KV is the ConfigMap that the replicas keep the key-value config in. That is user data, so it has no owner reference.
func (b Builder) KV() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: b.detachedMeta(KVName(b.server.Name))}
}

// ServiceAccount is the identity of the pods.
func (b Builder) ServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: b.meta(b.accountName())}
}

// Role lets the pods follow and write the key-value config and the controller's state, and nothing else.
func (b Builder) Role() *rbacv1.Role {
	names := []string{KVName(b.server.Name)}
	if b.hasController() {
		names = append(names, ControllerStateName(b.server.Name))
	}
	return b.configMapRole(b.accountName(), names, "get", "list", "watch", "update")
}

func (b Builder) configMapRole(name string, configMaps []string, verbs ...string) *rbacv1.Role {
	return &rbacv1.Role{
		ObjectMeta: b.meta(name),
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{corev1.GroupName}, Resources: []string{"configmaps"}, ResourceNames: configMaps, Verbs: verbs}},
	}
}

// RoleBinding gives the Role to the ServiceAccount.
func (b Builder) RoleBinding() *rbacv1.RoleBinding { return b.roleBinding(b.accountName()) }

func (b Builder) roleBinding(name string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: b.meta(name),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: b.server.Namespace, Name: name}},
	}
}
