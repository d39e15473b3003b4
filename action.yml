name: Array API conformance
description: Check an array library against the Python array API standard, and write the job summary.
branding:
  icon: check-square
  color: blue

inputs:
  module:
    description: The namespace to test, such as jax.numpy. Install it in an earlier step.
    required: true
  version:
    description: The version of the standard. By default, the one that the library claims.
    default: ""
  baseline:
    description: A file of known failures.
    default: ""
  xfails-file:
    description: A list of ids that may fail.
    default: ""
  skips-file:
    description: A list of ids not to run.
    default: ""
  strict:
    description: With true, fixed and stale entries fail the run.
    default: "false"
  shard:
    description: I/N, to run part I of N.
    default: ""
  workers:
    description: The number of processes. With 0, a crash ends the run.
    default: auto
  report:
    description: Where to write the JSON report.
    default: array-api-report.json
  args:
    description: More options for `array-api-tests run`, quoted as in a shell.
    default: ""
  python:
    description: The interpreter that has the library.
    default: python
  install:
    description: With false, the suite is taken to be installed already.
    default: "true"

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ inputs.report }}

# Inputs reach the scripts only as variables, so that no text in them is ever run.
runs:
  using: composite
  steps:
    - name: Install the suite
      if: inputs.install == 'true'
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -m pip install "$GITHUB_ACTION_PATH"

    - name: Run the checks
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        INPUT_MODULE: ${{ inputs.module }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_XFAILS: ${{ inputs.xfails-file }}
        INPUT_SKIPS: ${{ inputs.skips-file }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_WORKERS: ${{ inputs.workers }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_ARGS: ${{ inputs.args }}
      # -P keeps a source folder in the workspace from hiding the library that was built and installed.
      run: |
        status=0
        "$PYTHON" -P -c '
        import os, shlex, sys
        from array_api_tests.cli import main
        sys.exit(main(["run", *sys.argv[1:], *shlex.split(os.environ["INPUT_ARGS"])]))' \
          -q -n "$INPUT_WORKERS" -o "xfail_strict=$INPUT_STRICT" \
          "--array-api-module=$INPUT_MODULE" "--array-api-report=$INPUT_REPORT" \
          ${INPUT_VERSION:+"--array-api-version=$INPUT_VERSION"} \
          ${INPUT_BASELINE:+"--array-api-baseline=$INPUT_BASELINE"} \
          ${INPUT_XFAILS:+"--xfails-file=$INPUT_XFAILS"} \
          ${INPUT_SKIPS:+"--skips-file=$INPUT_SKIPS"} \
          ${INPUT_SHARD:+"--array-api-shard=$INPUT_SHARD"} || status=$?
        {
          if [ "$status" -le 1 ] || [ "$status" -eq 5 ]; then
            "$PYTHON" -P -m array_api_tests summary "$INPUT_REPORT" || true
          fi
          if [ "$status" -ne 0 ]; then
            printf '\nThe array API checks ended with exit code %s. The log has the details.\n' "$status"
          fi
        } >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
