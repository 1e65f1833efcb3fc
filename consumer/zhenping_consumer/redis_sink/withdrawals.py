"""Finds, among the versions that raised no alert, the few that end one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain

import structlog

from zhenping_alerts.known import Namesakes
from zhenping_alerts.store import AlertStore, Entry
from zhenping_consumer.alert_records import Cleared, ClearedReview
from zhenping_consumer.redis_sink.recent import RecentlyCleared
from zhenping_schemas import Alert, Withdrawal
from zhenping_schemas.versions import ReviewKey, Source

Found = list[tuple[Withdrawal, Source]]

log = structlog.get_logger()


def of_stored_alerts(batches: Sequence[Cleared], store: AlertStore) -> Found:
    known = store.known(list(chain.from_iterable(each.review_ids for each in batches)))
    latest: dict[ReviewKey, ClearedReview] = {}
    for review in chain.from_iterable(each.reviews(known) for each in batches if known):
        namesakes = known[review.review_id]
        shop = namesakes.shop_of(review.shop_id, any_shop=review.any_shop)
        if shop is None and review.any_shop and any(each.digest for each in namesakes.values()):
            log.warning(
                "a delete names no shop, and several have its review id, so no alert ends. "
                "Put the shop into the records' keys, or log whole rows",
                review_id=review.review_id,
            )
        if shop is not None and namesakes[shop].digest:
            key = ReviewKey(shop, review.review_id)
            if review.version.is_after((latest.get(key) or namesakes[shop]).version):
                latest[key] = review
    return _withdrawals(latest)


def of_late_alerts(
    entries: Iterable[Entry], recent: RecentlyCleared, store: AlertStore
) -> tuple[list[Entry], Found]:
    """Parts the entries that still hold from the withdrawals of alerts that came too late."""
    entries = list(entries)
    alerted = {entry.event.review_id for entry in entries if isinstance(entry.event, Alert)}
    cleared = defaultdict(list)
    for review in recent.find(alerted):
        cleared[review.review_id].append(review)
    known = store.known(list(cleared))
    holding, latest = [], dict[ReviewKey, ClearedReview]()
    for entry in entries:
        event, last = entry.event, None
        namesakes = known.get(event.review_id, Namesakes())
        for review in cleared.get(event.review_id, ()) if isinstance(event, Alert) else ():
            alone = namesakes.keys() <= {event.shop_id or ""}
            same = (
                review.shop_id == event.shop_id or entry.shop_unread or (review.any_shop and alone)
            )
            if same and review.version.is_after((last or entry).version):
                last = review
        if last is None:
            holding.append(entry)
            continue
        shop = namesakes.shop_of(event.shop_id, any_shop=entry.shop_unread)
        if shop is None or last.version.is_after(namesakes[shop].version):
            latest[ReviewKey.of(event.shop_id, event.review_id)] = last
    return holding, _withdrawals(latest)


def _withdrawals(latest: dict[ReviewKey, ClearedReview]) -> Found:
    return [
        (
            Withdrawal(
                review_id=review.review_id,
                shop_id=key.shop_id or review.shop_id,
                updated_at=review.version.updated_time,
                withdrawn="deleted" if review.deleted else "edited",
                withdrawn_at=datetime.now(UTC),
            ),
            review.version.source,
        )
        for key, review in latest.items()
    ]
