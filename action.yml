name: Array API conformance
description: Check an array library against the Python array API standard, and write the job summary.
branding:
  icon: check-square
  color: blue

inputs:
  module:
    description: The namespace to test, such as jax.numpy. Install it in an earlier step.
    required: true
  adapter:
    description: MODULE:FUNCTION, for an adapter with no entry point.
    default: ""
  version:
    description: The version of the standard. By default, the one that the library claims.
    default: ""
  baseline:
    description: A file of known failures.
    default: ""
  xfails-file:
    description: A list of ids that may fail. An xfails.txt is read only if it is named here.
    default: ""
  skips-file:
    description: A list of ids not to run. A skips.txt is read only if it is named here.
    default: ""
  strict:
    description: With true, fixed and stale entries fail the run.
    default: "false"
  mock-cuda:
    description: With true, CuPy runs with no GPU, on a mock CUDA. It needs an x86-64 Linux runner.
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
  hypothesis:
    description: The version of Hypothesis to install. Another one draws other inputs. With "", any will do.
    default: "6.177.3"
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
        INPUT_HYPOTHESIS: ${{ inputs.hypothesis }}
        INPUT_ARGS: ${{ inputs.args }}
      # All that is installed keeps its version, but for the test tools: the library must stay as it was built.
      run: |
        kept=$(mktemp)
        "$PYTHON" -P -m pip list --format=freeze |
          sed -E '/^(array.api.conformance|hypothesis|pytest([-_][^=]*)?|pluggy|execnet)==/d' > "$kept"
        extra=
        if [[ $INPUT_ARGS == *bfloat16* ]]; then extra='[bfloat16]'; fi
        "$PYTHON" -P -m pip install --constraint "$kept" "$GITHUB_ACTION_PATH$extra" \
          ${INPUT_HYPOTHESIS:+"hypothesis==$INPUT_HYPOTHESIS"}

    - name: Run the checks
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        INPUT_MODULE: ${{ inputs.module }}
        INPUT_ADAPTER: ${{ inputs.adapter }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_XFAILS: ${{ inputs.xfails-file }}
        INPUT_SKIPS: ${{ inputs.skips-file }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_MOCK_CUDA: ${{ inputs.mock-cuda }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_WORKERS: ${{ inputs.workers }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_ARGS: ${{ inputs.args }}
      # -P keeps a source folder in the workspace from hiding the library that was built and installed.
      run: |
        summary() { "$PYTHON" -P -m array_api_tests summary "$INPUT_REPORT"; }
        # This run may end before it writes a report. A file that is no report is left alone.
        if [ -f "$INPUT_REPORT" ] && summary > /dev/null 2>&1; then rm -- "$INPUT_REPORT"; fi
        case $INPUT_MOCK_CUDA in
          true) mock=--array-api-mock-cuda ;;
          false | "") mock= ;;
          *) echo 'ERROR: the input mock-cuda must be true or false.' >&2; exit 4 ;;
        esac
        no_list=$(mktemp) # Python on Windows cannot open /dev/null
        status=0
        "$PYTHON" -P -c '
        import os, shlex, sys
        from array_api_tests.cli import main
        sys.exit(main(["run", *sys.argv[1:], *shlex.split(os.environ["INPUT_ARGS"])]))' \
          -q -n "$INPUT_WORKERS" -o "xfail_strict=$INPUT_STRICT" \
          "--array-api-module=$INPUT_MODULE" "--array-api-report=$INPUT_REPORT" \
          ${INPUT_ADAPTER:+"--array-api-adapter=$INPUT_ADAPTER"} \
          ${INPUT_VERSION:+"--array-api-version=$INPUT_VERSION"} \
          ${INPUT_BASELINE:+"--array-api-baseline=$INPUT_BASELINE"} \
          "--xfails-file=${INPUT_XFAILS:-$no_list}" "--skips-file=${INPUT_SKIPS:-$no_list}" $mock \
          ${INPUT_SHARD:+"--array-api-shard=$INPUT_SHARD"} || status=$?
        {
          if [ "$status" -le 1 ] || [ "$status" -eq 5 ]; then
            summary || echo "This run wrote no report to the path of the input \`report\`."
          fi
          if [ "$status" -ne 0 ]; then
            printf '\nThe array API checks ended with exit code %s. The log has the details.\n' "$status"
          fi
        } >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
