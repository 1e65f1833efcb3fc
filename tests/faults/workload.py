"""Seeded input: reviews, edits of earlier ones, and bad records. Each has a number in a header."""

import random
import time
from threading import Event, Lock, Thread

import orjson
from confluent_kafka import Producer

PRAISE = [
    "质量很好，非常满意",
    "物流很快，包装也很好",
    "味道不错，下次还会再买",
    "很好用，推荐购买",
]
COMPLAINTS = ["质量太差了，用了两天就坏了", "非常失望，客服态度很差", "垃圾，再也不会买了"]
BAD = [b"{broken", b'{"text": "no id"}', b"\xff\xfe", b'{"review_id": "x", "text": 7}']
TRICKLE_SECONDS = 0.4


class Workload:
    """Writes the same records to every topic: a steady trickle, and bursts on demand."""

    def __init__(self, servers, topics, seed):
        self.reviews = {}
        """The shop and the review id of each event that must get a verdict, by its number."""
        self.bad = set()
        self._topics = topics
        self._timestamp = 0
        self._random = random.Random(seed)
        self._lock, self._stop = Lock(), Event()
        self._errors = []
        self._producer = Producer(
            {
                "bootstrap.servers": servers,
                "enable.idempotence": True,
                "queue.buffering.max.messages": 0,
                "topic.metadata.refresh.interval.ms": 1000,
                "reconnect.backoff.max.ms": 500,
                "delivery.report.only.error": True,
                "on_delivery": lambda error, _: self._errors.append(error),
                "log_level": 0,
            }
        )
        self._thread = Thread(target=self._trickle, daemon=True)

    def start(self):
        self._thread.start()

    def send(self, count):
        with self._lock:
            for _ in range(count):
                number = len(self.reviews) + len(self.bad)
                key, value = self._event(number)
                # No two are alike, as they order the versions that a new partition has parted.
                self._timestamp = max(self._timestamp + 1, int(time.time() * 1000))
                more = {"headers": [("event", str(number))], "timestamp": self._timestamp}
                for topic in self._topics:
                    self._producer.produce(topic, value, key, **more)

    def stop(self):
        self._stop.set()
        self._thread.join()

    def finish(self, reviews):
        """Stops once that many reviews, at least, are in each topic."""
        self.stop()
        while len(self.reviews) < reviews:
            self.send(reviews - len(self.reviews))
        assert (self._producer.flush(120), self._errors) == (0, [])

    def _trickle(self):
        while not self._stop.wait(TRICKLE_SECONDS):
            self.send(30)

    def _event(self, number):
        draw = self._random.random()
        if draw < 0.005:
            self.bad.add(number)
            return b"bad-%d" % number, self._random.choice(BAD)
        # Two shops count their reviews alike, and an edit comes close behind its review.
        edited = draw < 0.1 and self.reviews.get(number - self._random.randrange(1, 2000))
        self.reviews[number] = shop_id, review_id = edited or (f"s{number % 2}", f"r{number // 2}")
        texts = COMPLAINTS if self._random.random() < 0.04 else PRAISE
        review = {
            "review_id": review_id,
            "shop_id": shop_id,
            "product_id": f"p{number % 50}",
            "order_id": number,
            "rating": 5,
            "text": self._random.choice(texts),
        }
        return f"{shop_id}:{review_id}".encode(), orjson.dumps(review)
