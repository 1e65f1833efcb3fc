"""What is remembered of each alerted review, to tell news from repeats and from stale records."""

from hashlib import blake2b
from typing import NamedTuple

import orjson

from zhenping_alerts import layout
from zhenping_schemas import Alert
from zhenping_schemas.versions import Source, Version


def digest_of(alert: Alert) -> str:
    # Only the shop's side of the alert, so that a new model finds nothing new in it.
    content = (alert.text, alert.follow_up or "", alert.rating, alert.product_id, alert.order_id)
    return blake2b(orjson.dumps(content), digest_size=8).hexdigest()


class Known(NamedTuple):
    """The latest state of one review's alert."""

    key: str
    """Its field in the hash of alerts, and the end of its members in the index."""
    version: Version
    milliseconds: int
    digest: str | None = None
    """None once it is withdrawn."""
    product_id: str | None = None
    shop_unread: bool = False
    """Release 0.1 read no shop, so its alert may be of any."""

    def members(self) -> set[str]:
        facets = [layout.ALL if self.digest else layout.WITHDRAWN]
        if self.product_id is not None:
            facets.append(layout.product_facet(self.product_id))
        return {layout.member(facet, self.milliseconds, self.key) for facet in facets}


class Namesakes(dict[str, Known]):
    """The reviews that share one review id, by shop id. That of no shop is under ""."""

    @classmethod
    def decode(cls, review_id: str, stored: bytes | None) -> "Namesakes":
        shops = orjson.loads(stored or b"{}")
        if isinstance(shops, list):  # As release 0.1 wrote it.
            shops = {"": [None, [shops[0], None], *shops[1:4], True]}
        return cls(
            (shop, Known(key or review_id, Version(Source(*source), updated_at), *rest))
            for shop, (key, (source, updated_at), *rest) in shops.items()
        )

    def encode(self, review_id: str) -> str:
        shops = {
            shop: (None if known.key == review_id else known.key, *known[1:])
            for shop, known in self.items()
        }
        return orjson.dumps(shops, default=tuple).decode()

    def shop_of(self, shop_id: str | None, *, any_shop: bool = False) -> str | None:
        """Under which shop a record's review is known. `any_shop` is for one that cannot tell."""
        if (shop_id or "") in self:
            return shop_id or ""
        if shop_id is None and any_shop and len(self) == 1:
            return next(iter(self))
        return "" if shop_id and "" in self and self[""].shop_unread else None

    def free_key(self, review_id: str, shop_id: str | None) -> str:
        """The review id itself, unless another shop's review has taken that."""
        if all(known.key != review_id for known in self.values()):
            return review_id
        return f"{review_id}@{blake2b((shop_id or '').encode(), digest_size=8).hexdigest()}"


def review_ids_behind(key: str) -> set[str]:
    """One of these is the review id of a key."""
    return {key, key.rpartition("@")[0] or key}
