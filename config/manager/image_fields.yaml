# So that an overlay's `images` also changes DEFAULT_IMAGE, the name servers' image.
images:
  - kind: Deployment
    path: spec/template/spec/containers[]/env[]/value
