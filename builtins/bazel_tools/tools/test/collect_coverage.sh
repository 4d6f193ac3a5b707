# shellcheck shell=sh
# Runs a test, given as the arguments, and if it passes writes its COVERAGE_OUTPUT_FILE.

tools=${0%/*}
export GCOV_PREFIX="$COVERAGE_DIR"
export LLVM_PROFILE_FILE="${LLVM_PROFILE_FILE:-$COVERAGE_DIR/%p-%m.profraw}"
export THYME_MEASURE_PYTHON="$tools/measure_python.py"

# A test that runs out of time gets this signal too, and may take a moment to end.
trap : TERM
"$@" || exit

if ! command -v python3 >/dev/null; then
  echo "-- Collecting coverage needs python3 on the PATH of the test --" >&2
  exit 1
fi
exec python3 -BEs "$tools/collect_coverage.py"
