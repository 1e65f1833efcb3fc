from datetime import date, timedelta

import numpy as np
import pytest

from benchmarks.spikes import spikes_in
from tests.store.verdicts import complaint, deletion, on, verdict
from zhenping_store import Selection


@pytest.mark.parametrize("usual", [0.01, 0.03, 0.1])
def test_a_steady_stream_has_under_three_false_spikes_in_100_000_reviews(usual):
    random = np.random.default_rng(2)
    assert sum(len(spikes_in([usual] * 2000, random)) for _ in range(200)) < 12


def test_a_tenfold_jump_is_noticed_within_a_hundred_reviews():
    random = np.random.default_rng(2)
    streams = [spikes_in([0.03] * 500 + [0.3] * 100, random) for _ in range(200)]
    assert sum(any(place >= 500 for place in found) for found in streams) >= 198


def test_a_spike_has_the_reviews_own_days_goes_on_counting_and_leads_to_them(store):
    store.add(verdict(f"v{n}", created_at=on(1) + timedelta(days=n // 10)) for n in range(120))
    store.add(complaint(f"undated{n}") for n in range(50))
    assert store.spikes.find(Selection()) == []

    store.add(complaint(f"a{n}", created_at=on(11)) for n in range(8))
    store.add(complaint(f"b{n}", created_at=on(12)) for n in range(6))
    [spike] = store.spikes.find(Selection(product_id="p1", start=date(2026, 5, 12)))
    assert (spike.start, spike.end, spike.at) == (date(2026, 5, 11), date(2026, 5, 12), on(12))
    assert (spike.topic, spike.complaints, spike.reviews, spike.usual_rate) == ("defect", 14, 34, 0)
    assert store.reviews.page(spike.selection()).total == 14
    assert store.spikes.find(Selection(end=date(2026, 5, 10))) == []

    store.add(deletion(f"{day}{n}") for day in "ab" for n in range(6))
    assert store.spikes.find(Selection()) == []
