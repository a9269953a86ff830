#!/bin/sh
# What Slurm runs. The time limit starts here, so that the queue is not charged to it.
folder=$1 directory=$2 input=$3 output=$4 errors=$5 seconds=$6
shift 6
exec 2>"$folder/log"
cd "$directory" || exit
# The job's own PATH need not have the system's programs.
system() { PATH=/usr/bin:/bin:$PATH "$@"; }
timeout=$(system command -v timeout) || exit
command -v "$1" >/dev/null || { echo "$(system uname -n) has no $1" >&2 && exit 1; }
: >"$output"
: >"$errors"

began=$(system date +%s%N)
"$timeout" --kill-after=2 "$seconds" "$@" <"$input" >>"$output" 2>>"$errors" &
wait $!
code=$?
ended=$(system date +%s%N)
kill -KILL -$! 2>/dev/null

# Slurm signals a job's processes one by one. If it is ending the job, this must report nothing.
[ $code -le 128 ] || system sleep 2
echo "$code $((ended - began))" >"$folder/status.part"
system mv "$folder/status.part" "$folder/status.$SLURM_JOB_ID"
