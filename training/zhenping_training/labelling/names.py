"""Levels and topics as people write them: by name, in Chinese, or a level as its digit."""

import re
import unicodedata

from zhenping_schemas.complaints import LEVELS, TOPICS, Level, Topic

# The first of each is the desk's, and the one that a workbook offers.
CHINESE_LEVELS: dict[Level, tuple[str, ...]] = {
    "none": ("没有问题", "无问题", "无", "没问题", "正常", "满意"),
    "remark": ("小意见", "意见", "有意见", "建议"),
    "complaint": ("抱怨", "投诉", "不满"),
    "urgent": ("紧急", "紧急投诉"),
}
CHINESE_TOPICS: dict[Topic, tuple[str, ...]] = {
    "defect": ("故障损坏", "故障", "损坏"),
    "performance": ("性能效果", "性能", "效果"),
    "build": ("做工用料", "做工", "材质"),
    "fit": ("尺寸舒适", "尺寸", "舒适"),
    "usability": ("设计易用", "易用性", "使用"),
    "taste": ("口味", "口感"),
    "freshness": ("新鲜度", "新鲜"),
    "safety": ("安全卫生", "安全", "卫生"),
    "mismatch": ("货不对板", "描述不符"),
    "authenticity": ("假货二手", "真伪", "正品"),
    "price": ("价格",),
    "delivery": ("物流配送", "物流", "配送"),
    "packaging": ("包装",),
    "installation": ("上门安装", "安装"),
    "service": ("客服售后", "服务", "客服", "售后"),
    "other": ("其他", "其它"),
}
_LEVELS = {
    word: level
    for digit, level in enumerate(LEVELS)
    for word in (level, str(digit), f"{digit}.0", *CHINESE_LEVELS[level])
}
_TOPICS = {word: topic for topic in TOPICS for word in (topic, *CHINESE_TOPICS[topic])}


def read_level(cell: object) -> Level:
    """Raises ValueError, with a message for the user."""
    if (word := _plain(cell)) not in _LEVELS:
        known = ", ".join(
            f"{at} {name} {CHINESE_LEVELS[name][0]}" for at, name in enumerate(LEVELS)
        )
        raise ValueError(f"the level {word[:20]!r} is not one of: {known}")
    return _LEVELS[word]


def read_topics(cell: object) -> list[Topic]:
    """From a list, or a cell that holds one in any usual way. Raises ValueError as above."""
    words = re.findall(r"\w+", _plain(cell))
    if unknown := [word for word in words if word not in _TOPICS]:
        known = ", ".join(f"{topic} {CHINESE_TOPICS[topic][0]}" for topic in TOPICS)
        raise ValueError(f"the topic {unknown[0][:20]!r} is not one of: {known}")
    return list(dict.fromkeys(_TOPICS[word] for word in words))


def _plain(cell: object) -> str:
    return unicodedata.normalize("NFKC", str(cell)).strip().lower()
