apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: namesrv-system
resources:
  - namespace.yaml
  - ../crd
  - ../rbac
  - ../manager
labels:
  - pairs:
      app.kubernetes.io/name: namesrv-operator
images:
  - name: localhost/namesrv-operator
    newTag: 0.2.0
