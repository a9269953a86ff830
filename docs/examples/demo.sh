#!/usr/bin/env bash
# demo.sh [REPORT]: compiles a sample log and runs the package; then runs a small campaign, and
# deploys its solution. It needs no account, and leaves only the report.
set -euo pipefail

examples=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
hame=${HAME_PROGRAM:-$(PATH=$examples/../../../bin:$PATH command -v hame || echo hame)}
report=$(realpath -m "${1:-demo-report.html}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$examples"/{support.jsonl,tools.py,tours} "$scratch"
cd "$scratch"
show() {
  printf '\n$ hame %s\n' "$*"
  env -u JDSL_HARNESS_HOME HAME_HOME="$scratch/home" XDG_CONFIG_HOME="$scratch" "$hame" "$@"
}
show capture import support.jsonl --capture support
show compile support --name support --out support.jdsl --read-only 'find_*,list_*'
show package inspect support.jdsl
show package run support.jdsl --tools tools.py --input email=noor@example.com

cd tours
echo
echo "Now a campaign. Its agent is no model, but a small search program: search.py."
unconfined=()
if ! bwrap --unshare-user-try --unshare-pid --ro-bind / / --dev /dev --proc /proc true 2>/dev/null
then
  echo "Confinement cannot start here. The agent is Hame's own, so it runs unconfined."
  unconfined=(--unconfined)
fi
show build --brief brief.md --repo repo --evaluation evaluation --output campaign \
  --host command --host-option "run=python3 $PWD/search.py" "${unconfined[@]}"
show report campaign --out "$report"
show deploy campaign "${unconfined[@]}"
show deploy campaign --call '{"points": [[0, 0], [5, 5], [0, 5], [9, 0], [5, 0]]}'
show deploy campaign --stop
