"""Runs the examples of docs/alerts.md."""

import re
import uuid
from pathlib import Path

from tests.alerts.samples import Shop, alert, withdrawal
from zhenping_alerts import Follower, RedisSettings
from zhenping_alerts.connection import connect

PAGE = (Path(__file__).parents[2] / "docs/alerts.md").read_text(encoding="utf-8")


def examples(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


def filled_shop(redis_url):
    settings = RedisSettings(redis_url=redis_url, redis_prefix=uuid.uuid4().hex)
    shop = Shop(connect(settings), settings)
    shop.send(alert("r1"), alert("r2"), alert("r3", "漏水"), alert("r4"), withdrawal("r4"))
    return shop


def test_the_python_examples(redis_url, monkeypatch, capsys):
    prefix = filled_shop(redis_url).settings.redis_prefix
    code = examples("python").replace('prefix="zhenping"', f"prefix={prefix!r}")
    code, addresses = re.subn(r'"redis://.*?"', repr(redis_url), code)
    assert addresses == 1
    monkeypatch.setattr(Follower, "__iter__", lambda follower: iter(follower.read()))
    exec(code, {})
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "r3 5 ['漏水']"
    assert lines[-2:] == [
        "open or update a ticket for r3 ['漏水']",
        "close the ticket for r4 which was deleted",
    ]


def test_the_redis_commands(redis_url):
    shop = filled_shop(redis_url)
    shop.redis.response_callbacks.clear()
    commands = examples("redis").replace("zhenping:{alerts}:", shop.key("")).splitlines()
    every, of_product, bodies, _, events, _ = (
        shop.redis.execute_command(*command.split()) for command in commands
    )
    assert re.fullmatch(rb"all/\d{13}/r3", every[0])
    assert [member[-2:] for member in of_product] == [b"r3", b"r2", b"r1"]
    assert b'"review_id":"r2"' in bodies[1]
    assert events[0][1][-1][1][:4] == [b"kind", b"withdrawn", b"reason", b"deleted"]
