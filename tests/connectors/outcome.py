"""Takes a topic that holds the story through the service, into Redis and into the store."""

import tempfile
from threading import Event
from time import monotonic

from tests.conftest import service_environment
from tests.connectors import captures, story
from tests.consumer.shop import Shop
from zhenping_desk.stream.sink import SqlSink
from zhenping_store import CaseSelection, Selection, Store


def check_redis_and_the_store(settings, name, topic, when):
    own = service_environment(settings.kafka_bootstrap_servers, settings.redis_url)
    names = {key.removeprefix("ZHENPING_").lower(): value for key, value in own.items()}
    with tempfile.TemporaryDirectory() as folder:
        names |= {"topic_input": topic, "database_url": f"sqlite:///{folder}/zhenping.db"}
        shop = Shop(type(settings)(**names, **captures.READINGS[name]))
        shop.consume()
        assert shop.records("dead") == [], name
        assert {alert.review_id for alert in shop.alerts()} == story.ALERTS, name

        with Store(shop.settings) as store:
            deadline = monotonic() + 60

            def lacks_the_last_review():
                return not store.reviews.get(str(story.LAST), "7") and monotonic() < deadline

            SqlSink(shop.settings, store, Event()).lead(lacks_the_last_review)
            story.check_reviews(store.reviews.page(Selection()).reviews, when)
            cases = store.cases.page(CaseSelection(), "newest", 50).alerts
            assert {case.review_id for case in cases} == story.ALERTS, name
