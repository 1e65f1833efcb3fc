"""Which of a file's columns holds which field of a review."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from zhenping_files.rows import FileError
from zhenping_schemas.review import FIELD_NAMES

# Where a file has several, the first wins. Case, spaces, hyphens and underscores do not count.
KNOWN_COLUMNS = {
    "text": "text 评论内容 评价内容 review_text content rateContent 初次评价 初评 评论 comment "
    "comments review 评价 内容",
    "review_id": "review_id 评论ID 评价ID comment_id 评论编号 评价编号 id 编号",
    "product_id": "product_id 商品ID 产品ID 商品编号 sku sku_id item_id referenceId num_iid",
    "order_id": "order_id 订单ID 订单号 订单编号 order_no",
    "rating": "rating 评分 星级 打分 得分 满意度 评价星级 评论星级 score star stars result",
    "follow_up": "follow_up 追评 追评内容 追加评论 追加评价 afterUserComment.content "
    "appendComment.content",
    "created_at": "created_at 评论时间 评价时间 creationTime rateDate created create_time 评论日期 "
    "评价日期 时间 日期 time date",
}


@lru_cache(maxsize=1000)
def _key(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name)).casefold()


class Columns:
    """Finds the fields among column names.

    `options` are the user's FIELD=COLUMN choices, where no COLUMN means to read no such field.
    `preferred` are names to try before the known ones.
    """

    def __init__(self, options: Sequence[str], preferred: Mapping[str, str]) -> None:
        self._chosen = dict(_choice(option) for option in options)
        self._candidates = {
            field: [*filter(None, [preferred.get(field)]), *known.split()]
            for field, known in KNOWN_COLUMNS.items()
        } | {field: [name] if name else [] for field, name in self._chosen.items()}

    def match(self, names: Iterable[str]) -> dict[str, str]:
        """From each field that is there to its column, or to a dotted path inside one."""
        present = {_key(name): name for name in reversed(list(names))}
        taken = {_key(name) for name in self._chosen.values()}
        found = {}
        for field, candidates in self._candidates.items():
            for candidate in candidates:
                column, dot, inside = candidate.partition(".")
                if field not in self._chosen and _key(candidate) in taken:
                    continue
                if _key(candidate) in present:
                    found[field] = present[_key(candidate)]
                elif dot and _key(column) in present:
                    found[field] = f"{present[_key(column)]}.{inside}"
                if field in found:
                    break
        return found

    def require(self, names: Sequence[str]) -> None:
        """Raises FileError unless the text, and every chosen column, is among the names."""
        found = self.match(names)
        if "text" not in found and re.search("[\udc80-\udcff]", "".join(names)):
            raise FileError("it is damaged, or is not text in UTF-8, GBK or UTF-16.")
        listed = ", ".join(repr(name[:40]) for name in names[:30])
        for field, name in self._chosen.items():
            if name and field not in found:
                raise FileError(f"there is no column {name!r}. The columns are {listed}.")
        if "text" not in found:
            raise FileError(
                f"no column holds the review text. The columns are {listed}. "
                "Name it with --column text=NAME, or add a header row."
            )


def _choice(option: str) -> tuple[str, str]:
    field, equals, name = option.partition("=")
    if not equals or field not in FIELD_NAMES:
        fields = ", ".join(FIELD_NAMES)
        raise FileError(f"--column takes FIELD=NAME, where FIELD is one of {fields}.")
    return field, name
