"""The client interface on kafka-python, through its public API alone."""
