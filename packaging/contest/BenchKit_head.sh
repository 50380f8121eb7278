#!/bin/bash
# The Model Checking Contest's entry point. BenchKit runs it in the folder of one instance.
set -u

case ${BK_EXAMINATION:-} in
  StateSpace | ReachabilityDeadlock | OneSafe | QuasiLiveness | StableMarking | Liveness | UpperBounds) ;;
  ReachabilityCardinality | ReachabilityFireability) ;;
  CTLCardinality | CTLFireability | LTLCardinality | LTLFireability) ;;
  *)
    echo DO_NOT_COMPETE
    exit 0
    ;;
esac

# The machine is shut down at either limit, so placet keeps a little short of both.
seconds=$(((${BK_TIME_CONFINEMENT:-3600} * 49 + 25) / 50))
megabytes=$((${BK_MEMORY_CONFINEMENT:-16384} * 9 / 10))

PATH=${BK_BIN_PATH:+$BK_BIN_PATH:}$PATH
placet mcc . "$BK_EXAMINATION" --time-limit "$seconds" --memory-limit "${megabytes}M" --threads "$(nproc)"
case $? in
  # placet has printed its answers, or that it has none.
  0 | 1 | 3) ;;
  *) echo CANNOT_COMPUTE ;;
esac
