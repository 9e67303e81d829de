#!/usr/bin/env bash
# Applies the manifests to a kube-apiserver of its own on loopback, and has Kubernetes' controllers replace a pod on a dead
# node. There is no kubelet, so it runs the Jobs' command lines and the probe of Postgres, as that server has stored them, on
# this machine. Needs root, micromamba, openssl, Debian's postgresql and target/release/blondie.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh
conda_tools "$PWD/target/kubernetes" etcd kubernetes-client kubernetes-server

work=$(mktemp -d)
servers=()
trap 'stop_postgres; kill -KILL "${servers[@]}"; wait 2>/dev/null; rm -rf "$work"' EXIT
read -r clients peers api port < <(free_ports 4)
etcd --data-dir "$work/etcd" --listen-client-urls "http://127.0.0.1:$clients" --advertise-client-urls "http://127.0.0.1:$clients" \
    --listen-peer-urls "http://127.0.0.1:$peers" &>"$work/etcd.log" &
servers+=($!)
export BLONDIE_TOKEN
BLONDIE_TOKEN=$(openssl rand -hex 16)
echo "$BLONDIE_TOKEN,admin,admin,system:masters" >"$work/users"
openssl genrsa -out "$work/key" 2048 2>/dev/null
kube-apiserver --etcd-servers "http://127.0.0.1:$clients" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \
    --endpoint-reconciler-type none --secure-port "$api" --cert-dir "$work" --token-auth-file "$work/users" \
    --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24 --service-account-issuer test \
    --service-account-key-file "$work/key" --service-account-signing-key-file "$work/key" &>"$work/api.log" &
servers+=($!)
kube() {
    KUBECONFIG=/dev/null kubectl --server "https://127.0.0.1:$api" --certificate-authority "$work/apiserver.crt" \
        --token "$BLONDIE_TOKEN" --cache-dir "$work/cache" "$@"
}
wait_until "the API server is ready" kube get namespace default
kube create secret generic blondie --from-literal token=unused --from-literal postgres-password=unused
kube apply --validate=strict --warnings-as-errors --filename deploy/kubernetes.yaml --filename deploy/kubernetes-job.yaml

say "A dead node"
KUBECONFIG=$work/config kubectl config set-cluster test --server "https://127.0.0.1:$api" --certificate-authority "$work/apiserver.crt"
KUBECONFIG=$work/config kubectl config set-credentials test --token "$BLONDIE_TOKEN"
KUBECONFIG=$work/config kubectl config set-context test --cluster test --user test
KUBECONFIG=$work/config kubectl config use-context test
# The controller of evictions needs an index that the controller of nodes builds. That one is kept from judging the node.
kube-controller-manager --kubeconfig "$work/config" --secure-port 0 --leader-elect=false --node-monitor-period 1h \
    --controllers job-controller,node-lifecycle-controller,taint-eviction-controller,serviceaccount-controller &>"$work/controllers.log" &
servers+=($!)
coordinators() { kube get pods --selector app=blondie-run --output 'jsonpath={.items[*].metadata.name}'; }
has_one_coordinator_but() { [[ $(coordinators) =~ ^[a-z0-9-]+$ && ${BASH_REMATCH[0]} != "$1" ]]; }
wait_until "the Job has a pod" has_one_coordinator_but ""
lost=$(coordinators)
# The script does what the scheduler, the kubelet and the controller of nodes would.
kube create --filename - <<END
{apiVersion: v1, kind: Node, metadata: {name: doomed}}
---
{apiVersion: v1, kind: Binding, metadata: {name: $lost}, target: {kind: Node, name: doomed}}
END
kube patch pod "$lost" --subresource status --patch '{"status": {"phase": "Running"}}'
kube taint node doomed node.kubernetes.io/unreachable:NoExecute

say "The Jobs' command lines"
arguments() {
    kube get job "$1" --output 'jsonpath={.spec.template.spec.containers[0].args[*]}' |
        sed -E "s/(0.0.0.0|blondie-run):7424/127.0.0.1:$port/; s/idle=[0-9]+/idle=5/; s/workers=1/workers=0/"
}
read -ra coordinator <<<"$(arguments blondie-run)"
read -ra worker <<<"$(arguments blondie-run-workers)"
small=(--set rating.games=0)
expected=$(undisturbed_digest 3 self-play "${small[@]}")
target/release/blondie "${worker[@]}" 2>/dev/null &
leaving=$!
target/release/blondie "${coordinator[@]}" "${small[@]}" --generations 3 --database "$work/a.db" --plot "$work/a.svg" |
    grep "$expected" || fail "the Job gives another history"
wait $leaving || fail "the worker has not exited with 0"

say "The startup probe of Postgres, on a volume that has a run"
kube get configmap blondie-postgres --output 'jsonpath={.data.no-superuser\.sh}' >"$work/no-superuser.sh"
cmp "$work/no-superuser.sh" deploy/no-superuser.sh || fail "the manifest's copy of no-superuser.sh differs"
probe=$(kube get statefulset blondie-postgres --output 'jsonpath={.spec.template.spec.containers[0].startupProbe.exec.command[2]}')
start_postgres
# shellcheck disable=SC2086 # the flags are several words
evolve() { target/release/blondie evolve blondie-1999 $RECIPE_FLAGS --generations "$1" --database dbname=blondie --plot "$work/b.svg"; }
evolve 1 >/dev/null
for start in first second; do
    env -u PGUSER -u PGPASSWORD PGHOST="$postgres_folder" POSTGRES_PASSWORD="$PGPASSWORD" sh -c "${probe//\/scripts/$work}" ||
        fail "the probe fails at the $start start"
    [ "$(psql -XAtc 'SHOW is_superuser')" = off ] || fail "the database's user is a superuser"
done
evolve 2 | grep "$(undisturbed_digest 2)" || fail "the run does not go on"

wait_until "the pod on the dead node is gone, and another has its place" has_one_coordinator_but "$lost"
say "The Job has replaced its pod on a dead node"
