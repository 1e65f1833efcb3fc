"""`zhenping report`: the product view of a store, as one page that needs no server."""

from zhenping.themes import Themes
from zhenping_desk.pages.rendering import Language, render
from zhenping_desk.summary import summary_of
from zhenping_store import Selection, Store


def report_page(
    name: str,
    store: Store,
    language: Language,
    most_products: int,
) -> str:
    listed = store.products.page(Selection(), limit=most_products)
    ids = [product.product_id for product in listed.products]
    return render(
        "report.html",
        language,
        Themes.load(None),
        name=name,
        zone=store.settings.time_zone,
        shop=summary_of(store, Selection()),
        products=[summary_of(store, Selection(product_id=each)) for each in ids],
        places={product_id: place for place, product_id in enumerate(ids, 1)},
        total=listed.total,
    )
