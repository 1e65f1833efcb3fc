"""Lists and counts the cases."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

import orjson
from sqlalchemy import BigInteger, Connection, Row, and_, func, literal, select, tuple_, type_coerce

from zhenping.evidence import alert_of
from zhenping_schemas import Aspect, Verdict
from zhenping_schemas.errors import ZhenpingError
from zhenping_store.cases.case import (
    SEVERITIES,
    STATUSES,
    UNFINISHED,
    Case,
    CasePage,
    Severity,
    Status,
    Subject,
    TakenStep,
)
from zhenping_store.columns import ASPECT_BIT, aspects_in
from zhenping_store.database import Database
from zhenping_store.dialects import Condition
from zhenping_store.tables import cases, reviews, steps, verdicts

CaseOrder = Literal["call", "newest", "oldest", "severity"]
CURSOR = r"^-?[0-9]{1,15}(_-?[0-9]{1,15}){3}$"

_RAISED = type_coerce(cases.c.raised_at, BigInteger)
# Each order's keys, and whether they all run downwards.
_ORDERS: dict[CaseOrder, tuple[tuple[Any, ...], bool]] = {
    "call": ((cases.c.backlog, cases.c.severity_rank, cases.c.place, cases.c.number), False),
    "newest": ((_RAISED, cases.c.number), True),
    "oldest": ((_RAISED, cases.c.number), False),
    "severity": ((-cases.c.severity_rank, _RAISED, cases.c.number), True),
}
_KEYS_IN_A_CURSOR = 4
_SCAN_PAGE = 500


class SeveralShops(ZhenpingError):
    """More than one shop has a case for this review id."""


class CaseSelection(NamedTuple):
    statuses: Sequence[Status] = STATUSES
    shop_id: str | None = None
    product_id: str | None = None
    aspect: Aspect | None = None
    severity: Severity | None = None
    assignee: str | None = None
    overdue: bool = False
    backlog: bool | None = None
    after_turn: int | None = None
    """Only those raised, or raised again, since `latest_turn` gave this."""
    up_to_turn: int | None = None
    besides: Sequence[int] = ()
    """The numbers of cases to leave out."""


class Cases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, number: int) -> Case | None:
        return next(iter(self.numbered([number])), None)

    def numbered(self, numbers: Sequence[int]) -> list[Case]:
        with self._database.reading() as connection:
            return self.read(connection, select(cases).where(cases.c.number.in_(numbers)))

    def of_review(self, review_id: str, shop_id: str | None = None) -> Case | None:
        """Without a shop, that of no shop or of the only one. Raises SeveralShops."""
        query = select(cases).where(cases.c.review_id == review_id).order_by(cases.c.shop_id)
        if shop_id is not None:
            query = query.where(cases.c.shop_id == shop_id)
        with self._database.reading() as connection:
            found = self.read(connection, query.limit(2))
        if len(found) > 1 and found[0].shop_id:
            raise SeveralShops("several shops have an alert for this review id: give shop_id")
        return found[0] if found else None

    def page(
        self, selection: CaseSelection, order: CaseOrder, limit: int, cursor: str | None = None
    ) -> CasePage:
        """`call` puts the backlog last, then the urgent first, then the longest wait."""
        keys, downwards = _ORDERS[order]
        query = select(*keys).where(*self._where(selection))
        if cursor:
            last = [literal(int(part), BigInteger) for part in cursor.split("_")[: len(keys)]]
            after = tuple_(*last)
            query = query.where(tuple_(*keys) < after if downwards else tuple_(*keys) > after)
        query = query.order_by(*(key.desc() if downwards else key for key in keys))
        with self._database.reading() as connection:
            places = connection.execute(query.limit(limit + 1)).all()
            numbers = [place[-1] for place in places[:limit]]
            found = self.read(connection, select(cases).where(cases.c.number.in_(numbers)))
        found.sort(key=lambda case: numbers.index(case.number))
        if len(places) <= limit:
            return CasePage(alerts=found, cursor=None)
        parts = [*places[limit - 1], 0, 0][:_KEYS_IN_A_CURSOR]
        return CasePage(alerts=found, cursor="_".join(map(str, parts)))

    def scan(self, selection: CaseSelection, order: CaseOrder) -> Iterator[list[Case]]:
        """Every page in turn."""
        page = self.page(selection, order, _SCAN_PAGE)
        yield page.alerts
        while page.cursor:
            page = self.page(selection, order, _SCAN_PAGE, page.cursor)
            yield page.alerts

    def count(self, selection: CaseSelection) -> dict[Status, int]:
        query = select(cases.c.status, func.count()).group_by(cases.c.status)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(*self._where(selection, counting=True))).all()
        return dict.fromkeys(selection.statuses, 0) | {status: count for status, count in rows}  # noqa: C416

    def total(self, selection: CaseSelection) -> int:
        return sum(self.count(selection).values())

    def latest_turn(self) -> int:
        """Each case takes the next turn when it is raised, and again if the buyer reopens it."""
        with self._database.reading() as connection:
            return connection.scalar(select(func.max(cases.c.turn))) or 0

    def since(self, turn: int, limit: int) -> list[Case]:
        """Those raised after that turn, in order. No later one can appear before them."""
        query = select(cases).where(cases.c.turn > turn).order_by(cases.c.turn).limit(limit)
        with self._database.reading() as connection:
            return self.read(connection, query)

    def read(self, connection: Connection, query: Any) -> list[Case]:
        rows = connection.execute(query).all()
        numbers = [row.number for row in rows]
        histories = defaultdict(list)
        taken = select(steps).where(steps.c.case_number.in_(numbers)).order_by(steps.c.id)
        for step in connection.execute(taken):
            histories[step.case_number].append(step)
        same = and_(reviews.c.review_id == cases.c.review_id, reviews.c.shop_id == cases.c.shop_id)
        stored = select(cases.c.number, verdicts.c.json).where(cases.c.number.in_(numbers))
        stored = stored.join_from(cases, reviews, same).join(
            verdicts, verdicts.c.id == reviews.c.id
        )
        bodies = {row.number: row.json for row in connection.execute(stored)}
        due = self._overdue_before()
        return [_case(row, histories[row.number], bodies.get(row.number), due) for row in rows]

    def _overdue_before(self) -> datetime:
        return self._database.now() - timedelta(hours=self._database.settings.desk_overdue_hours)

    def _where(self, selection: CaseSelection, counting: bool = False) -> Iterator[Condition]:
        row, statuses = cases.c, set(selection.statuses)
        if selection.overdue:
            statuses &= set(UNFINISHED)
            yield from (row.backlog == 0, row.raised_at < self._overdue_before())
        if statuses <= set(UNFINISHED) and not counting:
            yield row.finished == 0
        if statuses != set(STATUSES) and (counting or statuses != set(UNFINISHED)):
            yield row.status.in_(sorted(statuses))
        if selection.backlog is not None:
            yield row.backlog == int(selection.backlog)
        for name in "shop_id", "product_id", "assignee":
            if (value := getattr(selection, name)) is not None:
                yield row[name] == value
        if selection.aspect:
            yield row.aspects.bitwise_and(ASPECT_BIT[selection.aspect]) > 0
        if selection.severity:
            yield row.severity_rank == SEVERITIES.index(selection.severity)
        if selection.after_turn is not None:
            yield row.turn > selection.after_turn
        if selection.up_to_turn is not None:
            yield row.turn <= selection.up_to_turn
        if selection.besides:
            yield row.number.not_in(selection.besides)


def _case(row: Row[*tuple[Any, ...]], taken: list[Any], body: bytes | None, due: datetime) -> Case:
    subject = Subject(
        version=row.version,
        raised_at=row.raised_at,
        product_id=row.product_id,
        order_id=row.order_id,
        rating=row.rating,
        aspects=aspects_in(row.aspects),
        severity=SEVERITIES[row.severity_rank],
    )
    verdict = orjson.loads(body) if body else None
    alerts = verdict and verdict.get("alert")
    return Case(
        **vars(subject),
        number=row.number,
        revision=row.revision,
        turn=row.turn,
        review_id=row.review_id,
        shop_id=row.shop_id or None,
        status=row.status,
        assignee=row.assignee,
        outcome=row.outcome,
        buyer=row.buyer,
        backlog=row.backlog,
        overdue=not row.finished and not row.backlog and row.raised_at < due,
        alert=alert_of(verdict | {"raised_at": row.raised_at}) if verdict and alerts else None,
        verdict=Verdict.model_validate(verdict) if verdict else None,
        history=[
            TakenStep(
                action_id=step.action_id,
                review_id=row.review_id,
                step=step.step,
                by=step.person,
                note=step.note,
                at=step.at,
                alert=subject.model_copy(
                    update={"version": step.version, "raised_at": step.raised_at}
                ),
                to=step.assignee if step.step == "assign" else None,
                outcome=step.outcome,
                undone=step.undone,
            )
            for step in taken
        ],
    )
