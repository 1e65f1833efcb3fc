"""The figures of some reviews and what they say, as the API gives them."""

from typing import Annotated

from pydantic import Field

from zhenping_desk.summary.sayings import Sayings, sayings_of
from zhenping_store import Selection, Store
from zhenping_store.counts import Counts
from zhenping_store.figures import AspectCounts, Period, PeriodLength, Stars
from zhenping_store.spikes import Spike


class Summary(Sayings, Counts):
    product_id: Annotated[str | None, Field(description="Null for the whole shop.")]
    product_name: str | None
    period: PeriodLength
    periods: Annotated[list[Period], Field(description="Oldest first, with no gaps.")]
    stars: Annotated[list[Stars], Field(description="From one star to five.")]
    aspects: list[AspectCounts]
    spikes: Annotated[list[Spike], Field(description="Newest first.")]


def summary_of(store: Store, selection: Selection) -> Summary:
    product, trend = selection.product_id, store.figures.trend(selection)
    return Summary(
        **vars(store.figures.counts(selection)),
        **vars(sayings_of(store, selection)),
        product_id=product,
        product_name=product and store.products.name(product, selection.shop_id),
        period=trend.length,
        periods=trend.periods,
        stars=store.figures.stars(selection),
        aspects=store.figures.aspects(selection),
        spikes=store.spikes.find(selection),
    )
