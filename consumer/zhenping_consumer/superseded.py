"""Finds the dead letters whose reviews have been edited or deleted since."""

from collections import defaultdict
from collections.abc import Collection

from zhenping_consumer.alert_records import read_cleared, read_entry
from zhenping_consumer.reading import read
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Admin, Partition
from zhenping_schemas import Review
from zhenping_schemas.versions import Source, Version

_ANY_SHOP = None


class LaterVersions:
    """The latest version of some reviews, from the two topics that name every scored version.

    Those keep their records as long as the dead letters. Redis may have forgotten the review.
    """

    def __init__(self, settings: ConsumerSettings, admin: Admin, ids: Collection[str]) -> None:
        """Reads both topics through. Raises KafkaError."""
        self._latest: defaultdict[str, dict[str | None, Version]] = defaultdict(dict)
        if not ids:
            return
        for records in read(settings, _whole(admin, settings.topic_cleared)):
            for cleared in filter(None, map(read_cleared, records)):
                for review in cleared.reviews(ids):
                    # Release 0.1 read neither shops nor topic ids.
                    unknown = review.any_shop or not (cleared.topic_id or review.shop_id)
                    shop = _ANY_SHOP if unknown else review.shop_id or ""
                    self._note(review.review_id, shop, review.version)
        for records in read(settings, _whole(admin, settings.topic_alerts)):
            for record in records:
                if (record.key or b"").decode(errors="replace") in ids and (
                    entry := read_entry(record)
                ):
                    shop = _ANY_SHOP if entry.shop_unread else entry.event.shop_id or ""
                    self._note(entry.event.review_id, shop, entry.version)

    def supersede(self, review: Review, source: Source) -> bool:
        version, shops = Version.of(source, review.updated_at), self._latest[review.review_id]
        latest = (shops.get(shop) for shop in (review.shop_id or "", _ANY_SHOP))
        return any(each and each.is_after(version) for each in latest)

    def _note(self, review_id: str, shop: str | None, version: Version) -> None:
        shops = self._latest[review_id]
        if shop not in shops or version.is_after(shops[shop]):
            shops[shop] = version


def _whole(admin: Admin, topic: str) -> dict[Partition, range]:
    starts = admin.start_offsets(topic)
    ends = admin.end_offsets(topic)
    return {
        at: range(starts.get(at, 0), end) for at, end in ends.items() if end > starts.get(at, 0)
    }
