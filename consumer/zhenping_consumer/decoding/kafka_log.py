"""The input topic, as History reads it."""

from collections.abc import Iterable
from contextlib import closing

from zhenping_consumer.decoding.decoder import Decoder
from zhenping_consumer.decoding.history import History
from zhenping_consumer.reading import read
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Admin, Partition, Record


def input_decoder(settings: ConsumerSettings) -> History:
    return History(Decoder(settings), KafkaLog(settings))


class KafkaLog:
    def __init__(self, settings: ConsumerSettings) -> None:
        self._settings = settings

    def offsets(self, where: Partition) -> range:
        with closing(Admin(self._settings)) as admin:
            starts, ends = admin.start_offsets(where[0]), admin.end_offsets(where[0])
        return range(starts.get(where, 0), ends.get(where, 0))

    def read(self, where: Partition, offsets: range) -> Iterable[list[Record]]:
        # A dead letter's offset may be of an earlier topic, and lie past this one's end.
        if not offsets or offsets.stop > self.offsets(where).stop:
            return ()
        return read(self._settings, {where: offsets})
