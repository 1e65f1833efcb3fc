"""Holds the API to its own OpenAPI document."""

from contextlib import suppress
from itertools import product

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.desk.rig import complaint
from tests.store.verdicts import no_text, on

EXAMPLES = settings(
    max_examples=8, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture(scope="module")
def desk(shared_rig):
    shared_rig.send(
        complaint("0", product_id="0", created_at=on(1)), complaint("r1"), no_text("r2")
    )
    return shared_rig.open()


def test_every_answer_is_as_documented(desk, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    schema = schemathesis.openapi.from_dict(desk.get("/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) >= 12
    for operation, mode in product(operations, schemathesis.GenerationMode):

        @given(case=operation.as_strategy(generation_mode=mode))
        @settings(EXAMPLES)
        def check(case):
            case.call_and_validate(base_url=str(desk.base_url), checks=CHECKS)

        # Not every operation has a parameter to get wrong.
        with suppress(Unsatisfiable if mode == schemathesis.GenerationMode.NEGATIVE else ()):
            check()


def test_the_prefilled_bodies_work(desk):
    paths = desk.get("/openapi.json").json()["paths"]
    for template, path in {
        "/api/alerts/{review_id}/{step}": "/api/alerts/r1/resolve",
        "/api/score": "/api/score",
    }.items():
        body = paths[template]["post"]["requestBody"]["content"]["application/json"]["schema"]
        assert desk.post(path, json=body["examples"][0]).status_code == 200
