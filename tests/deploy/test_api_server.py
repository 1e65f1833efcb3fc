"""The chart on a real kube-apiserver and etcd. No controller or kubelet runs, so no pod starts."""

import json
import os
import ssl
from contextlib import ExitStack, suppress
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import pytest
import trustme

from stack import Server, free_port, wait_until
from tests.deploy.chart import CHART, EVERYTHING, program, run

pytestmark = pytest.mark.servers

# Stand-ins that take any fields. The operators' own definitions are not at hand.
CUSTOM_KINDS = [
    ("keda.sh", "v1alpha1", "ScaledObject"),
    ("monitoring.coreos.com", "v1", "ServiceMonitor"),
    ("monitoring.coreos.com", "v1", "PrometheusRule"),
]


class Cluster:
    def __init__(self, folder, stack):
        self._token, self._ca, port = os.urandom(16).hex(), folder / "ca.pem", free_port()
        self._url = f"https://127.0.0.1:{port}"
        authority, pem = trustme.CA(), folder / "server.pem"
        authority.cert_pem.write_to_path(self._ca)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        (folder / "tokens.csv").write_text(f"{self._token},admin,1,system:masters\n")
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        options = {
            "etcd": f"""--data-dir={folder}/etcd --initial-cluster=default={peer}
                --listen-client-urls={etcd} --advertise-client-urls={etcd}
                --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}""",
            "kube-apiserver": f"""--etcd-servers={etcd} --secure-port={port}
                --bind-address=127.0.0.1 --advertise-address=127.0.0.1
                --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24
                --tls-cert-file={pem} --tls-private-key-file={pem}
                --token-auth-file={folder}/tokens.csv --service-account-issuer={self._url}
                --service-account-key-file={pem} --service-account-signing-key-file={pem}""",
        }
        for name, words in options.items():
            server = Server([program(name), *words.split()], folder / f"{name}.log", "")
            stack.callback(server.stop)
            server.launch()
        context = ssl.create_default_context(cafile=self._ca)
        self._opener = build_opener(ProxyHandler({}), HTTPSHandler(context=context))
        wait_until(self._ready, f"the API server, which logs to {folder}", 120, 0.5)

    def ask(self, path, body=None):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        request = Request(self._url + path, body and json.dumps(body).encode(), headers)
        with self._opener.open(request, timeout=30) as answer:
            assert "Warning" not in answer.headers
            return answer.read()

    def helm(self, *arguments, values):
        login = f"--kube-apiserver={self._url}", f"--kube-token={self._token}"
        options = *login, f"--kube-ca-file={self._ca}", "--values=-"
        return run("helm", *arguments, *options, input=json.dumps(values))

    def _ready(self):
        with suppress(OSError):
            return self.ask("/readyz")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        for group, version, kind in CUSTOM_KINDS:
            schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
            served = {"name": version, "served": True, "storage": True}
            names = {"kind": kind, "plural": f"{kind.lower()}s"}
            spec = {"group": group, "scope": "Namespaced", "names": names}
            spec["versions"] = [served | {"schema": {"openAPIV3Schema": schema}}]
            definition = {"metadata": {"name": f"{names['plural']}.{group}"}, "spec": spec}
            cluster.ask("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        yield cluster


def test_it_installs_and_upgrades_and_its_pods_pass_the_restricted_level(cluster):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    cluster.ask("/api/v1/namespaces", {"metadata": {"name": "shop", "labels": labels}})
    for account in "default", "care":
        cluster.ask("/api/v1/namespaces/shop/serviceaccounts", {"metadata": {"name": account}})

    def admit(template):
        template["metadata"]["generateName"] = "pod-"
        cluster.ask("/api/v1/namespaces/shop/pods?fieldValidation=Strict", template)

    # The desk's strategy changes with its database, in both directions.
    releases = ({}, "port-forward"), (EVERYTHING, "https://desk.example.com/"), ({}, "Back it up")
    for values, notes in releases:
        install = "upgrade", "--install", "zhenping", CHART, "--namespace=shop", "--reset-values"
        assert notes in cluster.helm(*install, values=values)
        # The level is enforced on pods alone, so these are made as a ReplicaSet would make them.
        consumer, desk = json.loads(cluster.ask("/apis/apps/v1/deployments"))["items"]
        admit(consumer["spec"]["template"])
        admit(template := desk["spec"]["template"])
        assert cluster.ask("/api/v1/namespaces/shop/persistentvolumeclaims/zhenping-desk")

    del template["spec"]["containers"][0]["securityContext"]["capabilities"]
    with pytest.raises(HTTPError) as refusal:
        admit(template)
    assert b"violates PodSecurity" in refusal.value.read()
