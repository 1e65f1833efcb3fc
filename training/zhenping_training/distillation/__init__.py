"""A teacher on a frozen BERT, and what it teaches the small model that is served."""
