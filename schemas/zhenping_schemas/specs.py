"""Writes the JSON Schema and AsyncAPI files: `python -m zhenping_schemas.specs schemas`."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

from zhenping_schemas.alert import Alert, Withdrawal
from zhenping_schemas.review import Review
from zhenping_schemas.verdict import SCHEMA_VERSION, Verdict

_SOURCE = "The input record's topic, partition, offset, timestamp and topic id. Only on the stream."
_ScoredVerdict = create_model(
    "Verdict",
    __base__=Verdict,
    __doc__=Verdict.__doc__,
    source=(tuple[str, int, int, int, str | None] | None, Field(None, description=_SOURCE)),
)

# A review is described as it may arrive, the others as they are written.
_EVENTS: list[tuple[type[BaseModel], JsonSchemaMode]] = [
    (Review, "validation"),
    (_ScoredVerdict, "serialization"),
    (Alert, "serialization"),
    (Withdrawal, "serialization"),
]
# For each channel: its default topic, what zhenping does there, its messages, and its keys.
_CHANNELS = {
    "input": ("reviews", "receive", ["Review"], "Key all versions of a review alike."),
    "scored": ("reviews.scored", "send", ["Verdict"], "Keyed as the input, or by review id."),
    "alerts": ("reviews.alerts", "send", ["Alert", "Withdrawal"], "Keyed by review id."),
    "dead": ("reviews.dead", "send", ["DeadLetter"], "Keyed as the input."),
}
DEAD_LETTER_HEADERS = {
    "zhenping.dead.version": "The version of these headers.",
    "zhenping.dead.reason": "A short code, such as invalid_json.",
    "zhenping.dead.detail": "What is wrong, in words.",
    "zhenping.dead.topic": "The source topic.",
    "zhenping.dead.topic_id": "Kafka's id of the source topic, if the brokers give one.",
    "zhenping.dead.partition": "The source partition.",
    "zhenping.dead.offset": "The source offset.",
    "zhenping.dead.timestamp": "The source record's time, in milliseconds since 1970.",
    "zhenping.dead.rows": "The bad rows, from 0, if the record's other rows were scored.",
    "zhenping.dead.truncated": "Present if the record was cut to fit the topic.",
}


def spec_files() -> dict[str, str]:
    """The content of each file, by its name."""
    documents = {
        f"{model.__name__.lower()}.schema.json": {
            "$schema": GenerateJsonSchema.schema_dialect,
            **model.model_json_schema(mode=mode),
        }
        for model, mode in _EVENTS
    } | {"asyncapi.json": _asyncapi()}
    return {
        name: json.dumps(document, ensure_ascii=False, indent=2) + "\n"
        for name, document in documents.items()
    }


def _asyncapi() -> dict[str, Any]:
    references, schemas = models_json_schema(_EVENTS, ref_template="#/components/schemas/{model}")
    messages: dict[str, Any] = {
        model.__name__: {"payload": reference} for (model, _), reference in references.items()
    }
    headers = {
        name: {"type": "string", "description": text} for name, text in DEAD_LETTER_HEADERS.items()
    }
    messages["DeadLetter"] = {
        "description": "An input record that could not be scored, as it came, with more headers.",
        "contentType": "application/octet-stream",
        "headers": {"type": "object", "properties": headers},
        "payload": {"type": "string", "format": "binary"},
    }
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "zhenping",
            "version": str(SCHEMA_VERSION),
            "description": "The Kafka topics of zhenping. Read them with read_committed.",
        },
        "defaultContentType": "application/json",
        "channels": {
            name: {
                "address": topic,
                "description": f"{keys} ZHENPING_TOPIC_{name.upper()} names another topic.",
                "messages": {each: {"$ref": f"#/components/messages/{each}"} for each in events},
            }
            for name, (topic, _, events, keys) in _CHANNELS.items()
        },
        "operations": {
            f"{action}_{name}": {"action": action, "channel": {"$ref": f"#/channels/{name}"}}
            for name, (_, action, _, _) in _CHANNELS.items()
        },
        "components": {"messages": messages, "schemas": schemas["$defs"]},
    }


if __name__ == "__main__":
    for name, content in spec_files().items():
        Path(sys.argv[1], name).write_text(content, encoding="utf-8")
