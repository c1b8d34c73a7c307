# Pushing the tag v1.2.3 releases the wheel and the image, then moves the tag v1.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          # Some tests need an older Python. The last version is the default.
          python-version: |
            3.14
            3.15
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "26"
          package-manager-cache: false
      - run: make test test-slow
      - name: Build the wheel, and check that it is the tagged version
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          test -f "dist/scoregate-${GITHUB_REF_NAME#v}-py3-none-any.whl"
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: wheel
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # the release and the major tag
      packages: write # the image
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: wheel
          path: dist
      - name: Build and push the image
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          docker build --tag "$image:$GITHUB_REF_NAME" --tag "$image:${GITHUB_REF_NAME%%.*}" .
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push --all-tags "$image"
      - name: Publish the release
        run: gh release create "$GITHUB_REF_NAME" dist/*.whl --verify-tag --generate-notes
      - name: Move the major tag
        run: |
          gh auth setup-git
          git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
