#!/usr/bin/env bash
# Renders through a real Slurm: tests/slurm.sh PROGRAM. It needs root.
#
# The cluster lives in namespaces of its own. Its only network is a private loopback, and all its
# processes end with this script.
set -euo pipefail
if [[ ${1:-} != --inside ]]; then
    exec unshare --net --uts --pid --fork --kill-child --mount-proc \
        timeout 240 bash "$0" --inside "$(realpath "$1")"
fi
program=$2 goldens=$(realpath "$(dirname "$0")/goldens") cluster=$(mktemp -d)
PATH=$PATH:/usr/sbin

finish() {
    local status=$?
    ((status == 0)) || { squeue; find "$cluster" -name '*.log' -exec tail -n 15 {} +; } >&2 || true
    rm -rf "$cluster"
}
trap finish EXIT
trap 'exit 143' TERM

fail() {
    echo "slurm.sh: $1" >&2
    exit 1
}

# wait_for COMMAND...
wait_for() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited too long for: $*"
        sleep 0.1
    done
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
has_checkpoint() { compgen -G "*.farm/*.part-$1-of-4.checkpoint" >/dev/null; }

start_cluster() {
    hostname localhost
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # without a second address, Slurm cannot resolve localhost
    chmod 755 "$cluster"
    head -c 128 /dev/urandom >"$cluster/munge.key"
    chmod 400 "$cluster/munge.key"
    export SLURM_CONF=$cluster/slurm.conf
    cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$cluster/munge.sock,cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/ctld.pid
SlurmdPidFile=$cluster/d.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
    munged --foreground --force --key-file="$cluster/munge.key" --socket="$cluster/munge.sock" \
        --pid-file="$cluster/munge.pid" --seed-file="$cluster/munge.seed" 2>"$cluster/munge.log" &
    wait_for test -S "$cluster/munge.sock"
    slurmctld -D -c >"$cluster/ctld.log" 2>&1 &
    slurmd -D -N localhost >"$cluster/d.log" 2>&1 &
    wait_for node_is_idle
}

# As when its machine is lost: the task dies without warning, and Slurm requeues it before hearing of
# that. Its supervisor is paused meanwhile.
lose_task() {
    local pid supervisor
    pid=$(scontrol listpids "$(squeue --noheader --jobs="$1" --format=%A)" | awk '$4 == 0 { print $1 }')
    supervisor=$(awk '$1 == "PPid:" { print $2 }' "/proc/$pid/status")
    kill -STOP "$supervisor"
    kill -KILL "$pid"
    scontrol requeue "$1"
    kill -CONT "$supervisor"
}

# Four parts, of which the first is killed outright once it has a checkpoint, and requeued.
parts_equal_the_local_render() {
    # shellcheck disable=SC2016
    local name='a b'\''$(touch pwned);"%j"' job task
    local options=(--samples 640 --set film.width=64 --set film.height=64 --set film.aovs=variance)
    cp "$goldens/hair_chiang.json" "$name.json"
    cp "$goldens/lock.obj" .
    job=$("$program" farm "$name.json" "${options[@]}" --parts 4 --threads 1 -o "$name.exr" \
        --checkpoint-interval 0.2 | awk '$2 == "render" { print $1 }')
    task=${job}_1
    wait_for has_checkpoint 1
    lose_task "$task"
    ! grep -q Wrote ./*.farm/"render-$task.log" || fail "the task finished before it was killed"
    # Slurm holds the task for cred_expire seconds. Started sooner, it may be refused as revoked.
    wait_for queue_is_empty
    grep -q Resuming ./*.farm/"render-$task.log" || fail "the requeued task did not resume"
    "$program" render "$name.json" "${options[@]}" --quiet -o local.exr
    cmp "$name.exr" local.exr
    [[ ! -e pwned ]] || fail "a name was run as a command"
    echo "Four parts, one of them killed and requeued, equal the local render."
}

# Three jobs in a row: parts, merges and the contact sheet.
a_sweep_ends_in_its_sheet() {
    local options=(--samples 2 --sweep 'materials.m.eumelanin=0.2,2' -o 'sweep#.png')
    "$program" farm ./*.json "${options[@]}" --parts 2 --work-dir sweep >/dev/null
    wait_for queue_is_empty
    mkdir local
    (cd local && "$program" render ../*.json "${options[@]}" --quiet)
    cmp sweep2.png local/sweep2.png
    cmp sweepsheet.png local/sweepsheet.png
    echo "A sweep in parts equals the local one, and so does its contact sheet."
}

start_cluster
mkdir "$cluster/work"
cd "$cluster/work"
parts_equal_the_local_render
a_sweep_ends_in_its_sheet
