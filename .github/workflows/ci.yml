name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements-test.txt
      - run: .ci/run

  # The project's tests need Linux. Elsewhere: the action on a few APIs, and output to a file.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: grep -i -E '^(numpy|array.api.strict|hypothesis)==' requirements-test.txt | tr -d '\r' | xargs python -m pip install
      - uses: ./
        with:
          module: array_api_strict
          args: --array-api-function=flip,roll,where
      - run: array-api-tests compare array-api-report.json > table.md && grep -q ✓ table.md

  # The action and the shards, as a library's own CI would use them.
  shards:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install the versions that the baseline was made with
        run: grep -i -E '^(numpy|array.api.strict|hypothesis)==' requirements-test.txt | xargs python -m pip install
      - uses: ./
        with:
          module: array_api_strict
          baseline: reports/baselines/array_api_strict.toml
          shard: ${{ matrix.shard }}/2
          report: shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  merge:
    needs: shards
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      - run: |
          python -m pip install .
          array-api-tests merge shard-*.json -o report.json
          array-api-tests summary report.json >> "$GITHUB_STEP_SUMMARY"
