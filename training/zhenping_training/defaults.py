"""Defaults that both `Options` and `--help` need. Every command imports this, so it stays light."""

ENCODER = "hf://google-bert/bert-base-chinese"
VARIATIONS = 1.0
SVM_SHARE = 0.2
