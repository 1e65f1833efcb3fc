"""The reviews that labels.tsv names by digest: bad reviews of twelve goods, and remarks."""

import gzip
import hashlib
import json
from pathlib import Path

# The first so many of a product's bad reviews, in the order of their digests.
PER_PRODUCT, REMARKS = 80, 200
JD21 = {
    "phone": "小米手机",
    "television": "电视",
    "earphones": "无线耳机",
    "toothbrush": "电动牙刷",
    "hair_dryer": "吹风机",
    "trainers": "运动鞋",
    "seafood": "海鲜",
    "face_wash": "洗面奶",
}
SHOPPING = ("fruit", "clothing", "shampoo")
KEPT_OUT = "hotel"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def rows(data: Path, name: str, split: str = "test") -> list[dict]:
    with gzip.open(data / name / f"{split}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def sample(data: Path) -> dict[str, list[str]]:
    jd21 = [row for row in rows(data, "jd21") if row["rating"] <= 2]
    shopping = [row for row in rows(data, "shopping") if row["sentiment"] == "negative"]
    groups = {
        **{kind: [r for r in jd21 if r["product_id"] == id_] for kind, id_ in JD21.items()},
        **{kind: [r for r in shopping if r["category"] == kind] for kind in (*SHOPPING, KEPT_OUT)},
        "takeaway": [row for row in rows(data, "takeaway") if row["sentiment"] == "negative"],
        "remarks": [row for row in rows(data, "complaints") if row["level"] == "remark"],
    }
    return {
        kind: sorted({row["text"] for row in group}, key=digest)[
            : REMARKS if kind == "remarks" else PER_PRODUCT
        ]
        for kind, group in groups.items()
    }
