"""Masks buyers' phone numbers, addresses and names. A text keeps its length, so spans hold."""

from zhenping_store.masking.addresses import without_addresses
from zhenping_store.masking.names import without_names
from zhenping_store.masking.phones import without_phones


def masked(text: str) -> str:
    """For a buyer's own words, in which any long number may be a way to reach them."""
    return without_names(without_addresses(without_phones(text)))
