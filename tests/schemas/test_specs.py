import json
import re
from pathlib import Path

import jsonschema
import orjson
import pytest

from zhenping import Review, Scorer, build_alert
from zhenping_consumer.letters import Letter
from zhenping_runtime.kafka import Record
from zhenping_schemas.specs import DEAD_LETTER_HEADERS, spec_files

FOLDER = Path(__file__).parents[2] / "schemas"


def schema(name):
    return json.loads((FOLDER / f"{name}.schema.json").read_bytes())


def test_the_committed_files_are_not_stale():
    committed = {path.name: path.read_text("utf-8") for path in FOLDER.glob("*.json")}
    assert committed == spec_files(), "run: python -m zhenping_schemas.specs schemas"


def test_what_the_product_writes_fits_the_published_schemas():
    review = Review(review_id="r1", rating=5, text="用了两天就坏了，客服一直不理人，太失望了")
    [verdict] = Scorer().score_records([review])
    jsonschema.validate(orjson.loads(orjson.dumps(verdict)), schema("verdict"))
    jsonschema.validate(build_alert(review, verdict).model_dump(mode="json"), schema("alert"))


def test_the_review_schema_takes_what_the_service_takes():
    loose = {"review_id": 900000000000000001, "text": None, "rating": "5", "created_at": 1777600000}
    jsonschema.validate(loose, schema("review"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"review_id": "r1", "text": ["好"]}, schema("review"))


def test_asyncapi_names_every_header_of_a_dead_letter():
    letter = Letter(Record("reviews", 0, 0, 0, None, b"x", []), "why", "", [1], True, "id")
    *_, headers = letter.message("dead", 1000)
    assert {name for name, _ in headers} == set(DEAD_LETTER_HEADERS)


def test_the_documented_examples_fit_the_schemas():
    page = (FOLDER.parent / "docs/events.md").read_text("utf-8")
    examples = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    for name, example in zip(["review", "verdict", "withdrawal"], examples, strict=True):
        jsonschema.validate(json.loads(example), schema(name))
