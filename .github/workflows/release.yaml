# A tag such as helm-provisioner@1.2.0 publishes that one image, then points its kustomization at it.
name: Release

on:
  push:
    tags: ['*-provisioner@*']

permissions:
  contents: read

env:
  TAG: ${{ github.ref_name }}
  REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  image:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - name: Check the tag against the app's version
        run: |
          : "${REPOSITORY:?set the repository variable IMAGE_REPOSITORY}"
          test "$(jq -r .version "apps/${TAG%@*}/package.json")" = "${TAG#*@}"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - run: npx nx build "${TAG%@*}"
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Build and push
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          printenv PASSWORD | docker login "${REPOSITORY%%/*}" --username "$USERNAME" --password-stdin
          docker buildx build --push --platform linux/amd64,linux/arm64 \
            --tag "$REPOSITORY/${TAG%@*}:${TAG#*@}" "apps/${TAG%@*}"

  kustomization:
    needs: image
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: main
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - run: npx tsx tools/release/set-image.ts "$TAG" "$REPOSITORY"
      - name: Commit
        run: |
          git diff --quiet && exit 0
          git config user.name 'github-actions[bot]'
          git config user.email 'github-actions[bot]@users.noreply.github.com'
          git commit --all --message "Deploy $TAG"
          # The releases of the other three provisioners may be pushing too.
          for _ in 1 2 3 4; do git pull --rebase && git push && exit 0; done
          exit 1
