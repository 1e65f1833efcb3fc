"""`zhenping desk`: the web server, and the loops that run beside it."""

import gc
import signal
import socket
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address
from threading import Event
from typing import NamedTuple

import structlog
import uvicorn

from zhenping_desk.access import require_sign_in_beyond_loopback
from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.app import build_app
from zhenping_desk.desk import Desk
from zhenping_desk.jobs import Job, SpikeWatch, Upkeep
from zhenping_desk.notifications.sender import senders
from zhenping_desk.stream import Stream
from zhenping_runtime.logs import log_as_json
from zhenping_runtime.settings import SettingsError
from zhenping_store import Store, StoreUnavailable

_GRACE_SECONDS = 15

log = structlog.get_logger()


class Running(NamedTuple):
    address: str
    desk: Desk
    threads: list[Future[None]]


def serve(settings: AllDeskSettings, kafka: bool) -> None:
    """Runs the desk as the whole process, until a signal or a fault in one of its threads."""
    log_as_json(settings.log_level)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_desk(settings, kafka) as desk:
        collect_seldom()
        log.info("the desk is open", address=desk.address, database=desk.desk.store.database.name)
        wait(desk.threads, return_when=FIRST_EXCEPTION)
    log.info("stopped")


def collect_seldom() -> None:
    """The sink makes many objects and few cycles, and a pass over all holds a page up by 200 ms."""
    gc.freeze()
    gc.set_threshold(20_000, 2, 2)


@contextmanager
def running_desk(settings: AllDeskSettings, kafka: bool = True) -> Iterator[Running]:
    """Serves from other threads while the block lasts, then raises any fault that ended one."""
    with ExitStack() as resources:
        listener = resources.enter_context(_listen(settings))
        store = resources.enter_context(Store(settings))
        with suppress(StoreUnavailable):  # An outage passes. A wrong database does not.
            store.identity()
        stream = Stream(settings, store) if kafka else None
        if stream:
            stream.claim.try_first()
        desk, stop = Desk(settings, store, stream), Event()
        config = uvicorn.Config(
            build_app(desk),
            log_config=None,
            access_log=False,
            # The peer's own address decides whether it is the trusted proxy.
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        loops: list[Job] = [Upkeep(store), SpikeWatch(store), *(stream.jobs if stream else ())]
        loops += senders(desk)
        jobs = [desk.model_watch.run, *(loop.run for loop in loops)]

        pool = resources.enter_context(ThreadPoolExecutor(len(jobs) + 1, "zhenping-desk"))
        resources.callback(stop.set)
        threads = [pool.submit(server.run, [listener]), *(pool.submit(job, stop) for job in jobs)]
        try:
            yield Running(_address(listener), desk, threads)
        finally:
            # Requests under way end first, while the store is still open.
            server.should_exit = True
            wait(threads[:1])
    for thread in threads:
        thread.result()


def _listen(settings: AllDeskSettings) -> socket.socket:
    host, port = settings.desk_listen_host, settings.desk_listen_port
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        require_sign_in_beyond_loopback(settings, str(address[0]))
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise SettingsError(
            f"the desk cannot listen on {host}:{port}: {error}. "
            "Check ZHENPING_DESK_LISTEN_HOST and ZHENPING_DESK_LISTEN_PORT (0 takes a free port)"
        ) from None
    # Connections inherit it. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        return f"http://localhost:{port}"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
