# Settings of crd-ref-docs, which makes docs/api.md from the types.
processor:
  ignoreTypes:
    - List$
  ignoreFields:
    - TypeMeta$
render:
  kubernetesVersion: "1.34"
