name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # .ci/run installs browsers and manuals that Debian 12 packages and Ubuntu does not.
    container:
      image: python:3.11-bookworm
      # An init process reaps the crawlers that tests kill. Browsers need the shared memory.
      options: --init --shm-size=1g
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Tests install from the checkout's git URL.
          persist-credentials: false
      - name: Run .ci/run
        # The container's user is root, while the runner owns the checkout and the home folder that
        # it sets. Git, pip and Firefox each refuse a folder that is another user's.
        run: |
          export HOME=/root
          chown -R root:root .
          .ci/run
