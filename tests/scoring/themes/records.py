"""Verdicts with opinions marked by hand, so that no test turns on a model's spans."""

import re

from zhenping_schemas.complaints import ASPECT_OF


def record(marked, topic="other", sentiment="negative", follow_up=None, **fields):
    """Each [bracketed] part is an opinion."""
    verdict = {"review_id": marked, "shop_id": None, "product_name": None, "category": None}
    verdict |= {"opinions": [], "topics": [topic] * (sentiment == "negative")}
    for source, text in (("text", marked), ("follow_up", follow_up)):
        verdict[source] = text and re.sub(r"[\[\]]", "", text)
        for before, found in enumerate(re.finditer(r"\[(.*?)\]", text or "")):
            start = found.start() - 2 * before
            opinion = {"words": found[1], "span": (start, start + len(found[1])), "theme": None}
            opinion |= {"sentiment": sentiment, "topic": topic, "aspect": ASPECT_OF[topic]}
            verdict["opinions"].append(opinion | ({"source": source} if source != "text" else {}))
    return verdict | fields


def themes_in(themes, *arguments, **fields):
    verdict = record(*arguments, **fields)
    themes.assign([verdict])
    return [opinion["theme"] for opinion in verdict["opinions"]]
