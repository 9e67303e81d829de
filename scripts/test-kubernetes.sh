#!/usr/bin/env bash
# Applies the manifests to a kube-apiserver of its own on loopback. There is no kubelet, so it then runs the two Jobs'
# command lines, as that server has stored them, on this machine. Needs micromamba, openssl and target/release/blondie.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/checks.sh
source scripts/checks.sh
conda_tools "$PWD/target/kubernetes" etcd kubernetes-client kubernetes-server

work=$(mktemp -d)
servers=()
trap 'kill -KILL "${servers[@]}"; wait 2>/dev/null; rm -rf "$work"' EXIT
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

arguments() {
    kube get job "$1" --output 'jsonpath={.spec.template.spec.containers[0].args[*]}' |
        sed -E "s/(0.0.0.0|blondie-run):7424/127.0.0.1:$port/; s/idle=[0-9]+/idle=5/"
}
read -ra coordinator <<<"$(arguments blondie-run)"
read -ra worker <<<"$(arguments blondie-run-workers)"
small=(--set rating.games=0)
target/release/blondie "${worker[@]}" 2>/dev/null &
leaving=$!
target/release/blondie "${coordinator[@]}" "${small[@]}" --generations 3 --database "$work/a.db" --plot "$work/a.svg" |
    grep "$(undisturbed_digest 3 self-play "${small[@]}")" || fail "the Job gives another history"
wait $leaving || fail "the worker has not exited with 0"
