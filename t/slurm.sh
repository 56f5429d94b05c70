#!/bin/sh
# slurm.sh COMMAND... - runs COMMAND beside a one-node Slurm of its own, whose state goes into ./slurm.
# It needs root, for a network of its own that has only loopback.
set -eu

if [ -z "${SLURM_CONF_OF_TEST:-}" ]; then
	SLURM_CONF_OF_TEST=$PWD/slurm/slurm.conf exec unshare --net "$0" "$@"
fi
state=$PWD/slurm
SLURM_CONF=$SLURM_CONF_OF_TEST
export SLURM_CONF
node=$(uname -n | sed 's/\..*//')
sockets=$(mktemp -d) # the path of a Unix socket must be short
daemons=
# shellcheck disable=SC2086 # a list of pids
trap 'kill $daemons; wait; rm -rf "$sockets"' EXIT

ip link set lo up
ip address add 127.0.0.2/8 dev lo # without another address, getaddrinfo() takes IPv4 to be absent
mkdir -p "$state"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$sockets/munge
StateSaveLocation=$state
SlurmdSpoolDir=$sockets
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName=$node NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES State=UP
END
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
(umask 077 && head -c 128 /dev/urandom >"$state/key")

munged --foreground --force --key-file "$state/key" --socket "$sockets/munge" --pid-file "$state/munged.pid" \
	--seed-file "$state/seed" >"$state/munged.log" 2>&1 &
daemons=$!
until [ -S "$sockets/munge" ]; do sleep 0.1; done
for daemon in slurmctld slurmd; do
	"$daemon" -D >"$state/$daemon.log" 2>&1 &
	daemons="$daemons $!"
done
until [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; do sleep 0.2; done
"$@"
