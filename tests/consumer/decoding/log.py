"""A partition in memory, with a decoder that can look back in it."""

import orjson

from zhenping_consumer.decoding import Decoder, InputSettings
from zhenping_consumer.decoding.history import History
from zhenping_runtime.kafka import Record


class Topic:
    def __init__(self, **settings):
        self._settings = InputSettings(**settings)
        self.records, self.first, self.records_read = [], 0, 0
        self.restart()

    def restart(self):
        self.history = History(Decoder(self._settings), self)

    def add(self, value, key=None):
        value, key = (orjson.dumps(x) if isinstance(x, dict) else x for x in (value, key))
        self.records.append(Record("shop", 0, len(self.records), 0, key, value, []))
        return self.records[-1]

    def send(self, value, key=None):
        return self.history.decode(self.add(value, key))

    def offsets(self, where):
        return range(self.first, len(self.records))

    def read(self, where, offsets):
        for offset in offsets:
            assert offset >= self.first
            self.records_read += 1
            yield [self.records[offset]]
