name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  release:
    needs: ci
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: docker/setup-buildx-action@v3
      - name: Name the release
        run: |
          {
            echo "VERSION=${GITHUB_REF_NAME#v}"
            echo "IMAGE_REPOSITORY=ghcr.io/${GITHUB_REPOSITORY,,}"
          } >>"$GITHUB_ENV"
      - name: Build the binaries, the chart and install.yaml
        run: |
          make manifests
          for platform in linux-amd64 linux-arm64 darwin-amd64 darwin-arm64; do
            GOOS=${platform%-*} GOARCH=${platform#*-} make build
            tar -C bin -czf "dist/namesrv-operator-$VERSION-$platform.tar.gz" nameserver operator
          done
          cd dist && sha256sum -- *.tar.gz *.tgz install.yaml >checksums.txt
      - name: Publish the image and the chart
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx build --platform linux/amd64,linux/arm64 --build-arg VERSION \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --tag "$IMAGE_REPOSITORY:$VERSION" --push .
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm push "dist/namesrv-operator-$VERSION.tgz" "oci://${IMAGE_REPOSITORY%/*}/charts"
      - name: Publish the release
        run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
