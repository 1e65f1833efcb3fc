"""The scoring loop: gather a batch, score it, deliver it. After a failure, wait and rewind."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import structlog

from zhenping_consumer import metrics
from zhenping_consumer.batch import Batch, BatchScorer
from zhenping_consumer.decoding import DecoderOutageError
from zhenping_consumer.delivery import Delivery
from zhenping_consumer.intake import BATCH_BYTES, Intake, bytes_in
from zhenping_consumer.invalid_run import InvalidRunError, find_run
from zhenping_consumer.notes import Note
from zhenping_runtime.kafka import KafkaError, Offset, Partition, Record
from zhenping_runtime.kafka.tuning import VERIFY_SECONDS
from zhenping_runtime.probes import Health

SMALLEST_LIMIT, LARGEST_LIMIT = 500, 2000
IDLE_SECONDS = 0.5
# A transaction costs the brokers as much as hundreds of records, so a trickle shares them.
SHORTEST_TURN_SECONDS = 0.03
# How long invalid records wait, to see whether they are the start of a long run.
HOLD_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 3.0

log = structlog.get_logger()


class Loop:
    """A batch is whatever came while the last was delivered, so it is small on a quiet topic.

    One batch is scored while the one before is delivered, on a second thread.
    """

    def __init__(
        self,
        intake: Intake,
        scorer: BatchScorer,
        delivery: Delivery,
        health: Health,
        *,
        invalid_limit: int,
        invalid_so_far: int,
    ) -> None:
        self._intake, self._scorer, self._delivery = intake, scorer, delivery
        self._health = health
        self._invalid_limit = invalid_limit
        self._invalid_run = self._invalid_run_committed = invalid_so_far
        self._writer = ThreadPoolExecutor(1, "zhenping-writer")
        self._writing: Future[None] | None = None
        self._membership: object = None
        self._offsets: dict[Partition, int] = {}
        self._held: list[Record] = []
        self._held_since = 0.0
        self._limit = SMALLEST_LIMIT
        self._failures = 0
        self._must_rewind = False
        self._verify_at = 0.0

    def run(self, stopping: Callable[[], bool], done_when_idle: Callable[[], bool]) -> None:
        """Returns with its last batch delivered, or left for the next consumer to redo."""
        with self._writer:
            while not stopping():
                self._health.beat()
                try:
                    if not self._step() and done_when_idle():
                        break
                except (KafkaError, DecoderOutageError) as error:
                    self._wait_after(error, stopping)
            try:
                self._settle()
            except KafkaError:
                self._failures += 1
        if self._failures:
            # Left to time out, the failed transaction would hold back every reader.
            with suppress(KafkaError):
                self._delivery.open()

    def _step(self) -> bool:
        """Returns whether there was anything to do."""
        if self._must_rewind:
            self._rewind()
        next_turn = time.monotonic() + SHORTEST_TURN_SECONDS
        records, full = self._gather()
        if self._must_rewind or self._membership is None:
            return True
        batch = self._scorer.score(records, self._intake.topic_id)
        run = find_run(records, batch, self._invalid_run, self._invalid_limit)
        too_long = 0 < self._invalid_limit <= run.length and run.last is not None
        if too_long:
            batch = self._scorer.score(records[: run.start], self._intake.topic_id)
        holding = too_long or self._may_hold(records[run.start :], first=run.start > 0)
        self._held = records[run.start :] if holding else []
        self._invalid_run = run.earlier if holding else run.length

        offsets = self._intake.offsets(self._held)
        for record in self._held:
            batch.letters.pop(id(record), None)
        self._settle()
        if offsets and offsets != self._offsets:
            self._offsets = offsets
            read = records[: len(records) - len(self._held)]
            self._writing = self._writer.submit(
                self._deliver, read, batch, offsets, self._membership, self._invalid_run
            )
        elif records or time.monotonic() >= self._verify_at:
            # A topic made anew can leave the offsets just where they were.
            self._intake.verify([], {})
            self._verify_at = time.monotonic() + VERIFY_SECONDS
        if full and not too_long:
            self._limit = min(2 * self._limit, LARGEST_LIMIT)
        else:
            if too_long or not records:
                self._settle()
            time.sleep(max(0, next_turn - time.monotonic()))
        if too_long and run.last:
            raise InvalidRunError(self._invalid_limit, run.last)
        if not records and len(offsets) == len(self._intake.consumer.assignment()):
            self._recovered()
        return bool(records)

    def _gather(self) -> tuple[list[Record], bool]:
        """The held records and the new ones, and whether more may be waiting."""
        records, full = self._intake.gather(0 if self._writing else IDLE_SECONDS, self._limit)
        if self._intake.consumer.membership is not self._membership:
            self._rebalanced()
        return self._held + records, full

    def _may_hold(self, run: list[Record], *, first: bool) -> bool:
        if first or not self._held:
            self._held_since = time.monotonic()
        waited = time.monotonic() - self._held_since
        return self._invalid_limit > 0 and waited < HOLD_SECONDS and bytes_in(run) < 4 * BATCH_BYTES

    def _deliver(
        self,
        records: list[Record],
        batch: Batch,
        offsets: dict[Partition, int],
        membership: object,
        invalid_run: int,
    ) -> None:
        self._intake.verify(records, offsets)
        note = str(Note(invalid_run, self._intake.topic_id))
        noted = {at: Offset(offset, note) for at, offset in offsets.items()}
        self._delivery.deliver(batch, noted, self._intake.consumer, membership)
        self._invalid_run_committed = invalid_run
        if batch.sources:
            oldest = min([record.timestamp for record in batch.sources])
            metrics.DELAY_SECONDS.observe(max(0, time.time() - oldest / 1000))
        if batch.letters:
            last = next(reversed(batch.letters.values()))
            log.warning("dead letters", count=len(batch.letters), last=last.detail)
        if batch.sources or batch.letters:
            self._recovered()

    def _recovered(self) -> None:
        if self._failures:
            log.info("delivering again")
        self._failures, self._health.trouble = 0, None

    def _settle(self) -> None:
        """Waits for the delivery under way, and raises what it raised."""
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def _rebalanced(self) -> None:
        self._membership = self._intake.consumer.membership
        self._held, self._offsets = [], {}
        self._health.in_group = self._membership is not None
        partitions = sorted(number for _, number in self._intake.consumer.assignment())
        if self._membership is not None:
            log.info("partitions assigned", partitions=partitions)
            metrics.PARTITIONS.set(len(partitions))
        # The new assignment may have read its offsets before that delivery committed its own.
        self._must_rewind = self._must_rewind or self._writing is not None
        if self._membership is not None and not self._must_rewind:
            self._must_rewind = self._intake.mend_offsets()

    def _rewind(self) -> None:
        self._settle()
        if self._failures:
            self._delivery.open()
        self._intake.rewind()
        self._held, self._offsets = [], {}
        self._invalid_run = self._invalid_run_committed
        self._must_rewind = False

    def _wait_after(self, error: Exception, stopping: Callable[[], bool]) -> None:
        with suppress(KafkaError):
            self._settle()
        self._failures += 1
        self._must_rewind, self._limit = True, SMALLEST_LIMIT
        self._health.trouble = str(error)
        metrics.RETRIES.inc()
        seconds = min(0.05 * 2 ** min(self._failures, 10), LONGEST_WAIT_SECONDS)
        log.warning("waiting to try again", cause=str(error), seconds=seconds)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not stopping():
            self._intake.idle(0.1)
        self._intake.resume()
