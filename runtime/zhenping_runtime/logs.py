"""One JSON object a line on standard error, from our loggers and the libraries'."""

import logging

import structlog
from structlog.typing import Processor


def log_as_json(level: str) -> None:
    stamps: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*stamps, structlog.stdlib.add_logger_name],
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                structlog.processors.JSONRenderer(),
            ],
        )
    )
    # Below warnings, libraries log records and credentials, so our level is not theirs.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for client in ("kafka", "librdkafka"):
        # They log each failed connection, many a second. The service says why it waits.
        logging.getLogger(client).setLevel("WARNING" if level == "debug" else "CRITICAL")
    logging.captureWarnings(True)
    ours = logging.getLogger("zhenping")
    ours.setLevel(level.upper())
    structlog.configure(
        processors=[*stamps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=lambda *_: ours,
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
