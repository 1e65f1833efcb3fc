import gzip
import io
import socket
import tempfile
import zipfile
from threading import Event

import pytest

from stack import wait_until
from tests.desk.rig import act, ids
from zhenping_desk import loading
from zhenping_store import Selection

EXPORT = (
    "评论内容,得分,日期\n很好用，非常满意,10,03/04/2026\n用了两天就坏了，太失望了,8,05/04/2026\n"
)


@pytest.fixture
def desk(rig, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    desk = rig.open(desk_upload_megabytes=1)
    desk.headers["Accept-Language"] = "en"
    yield desk
    desk.stop()
    assert list((tmp_path / "temporary").iterdir()) == []


def send(desk, content=EXPORT, step="load", **form):
    content = content.encode("gbk") if isinstance(content, str) else content
    return desk.post("/upload", files={"file": ("五月.csv", content)}, data={"step": step, **form})


def finished(desk, answer):
    address = answer.headers["location"]
    wait_until(lambda: 'data-state="loading"' not in desk.get(address).text, "the load")
    return desk.get(address).text


def test_doubtful_dates_are_asked_about_and_any_replica_shows_the_load(rig, desk):
    asking = send(desk)
    assert asking.status_code == 422 and "does not tell day from month" in asking.text
    assert rig.store.figures.counts(Selection()).reviews == 0

    chosen = {"date_order": "dmy", "column": ["", "rating=得分"], "scale": "10"}
    assert "载入完成" in finished(rig.open(), send(desk, **chosen))
    stored = rig.store.reviews.page(Selection(), order="oldest").reviews
    days = [f"{each.created_at.astimezone(rig.settings.time_zone):%m-%d}" for each in stored]
    assert (days, [each.rating for each in stored]) == (["04-03", "04-05"], [5, 4])
    assert "Already here</span><strong>2<" in finished(desk, send(desk, **chosen))


def test_with_no_order_whoever_claims_an_alert_sees_its_author(rig, desk):
    rows = "小鱼儿,5,用了两天就坏了，太失望了\n阿花,5,很好用，非常满意\n"
    finished(desk, send(desk, f"买家昵称,评分,评论内容\n{rows}"))
    [alert] = ids(desk)
    act(desk, alert, "claim", name="ann")
    assert 'Buyer <b class="id">***<' in desk.get("/").text
    assert '<b class="id">小鱼儿<' in desk.get("/", headers={"X-Zhenping-Name": "ann"}).text
    assert [each.extra for each in rig.store.reviews.page(Selection(q="满意")).reviews] == [None]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "五月.csv"),
        ("评论内容\n", "no rows"),
        (b"PK\x03\x04broken", "五月.csv"),
        (gzip.compress(b"text\n" * 99)[:-9], "gzip data is damaged"),
        ("a,b\n1,2\n", "not clear"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_is_told_why(desk, content, cause):
    answer = send(desk, content)
    assert answer.status_code == 422 and cause in answer.text.split('role="alert"')[1]


def test_a_file_past_the_limit_is_refused_before_it_is_sent(desk):
    assert "1 MB at most" in desk.get("/upload").text
    with socket.create_connection((desk.base_url.host, desk.base_url.port), 30) as line:
        line.sendall(b"POST /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n")
        assert line.recv(12) == b"HTTP/1.1 413"
    refused = send(desk, b"x" * (2**20 + 1))
    assert refused.status_code == 413 and "1 MB at most" in refused.text

    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", " " * 5_000_000)
    for content in packed.getvalue(), *map(gzip.compress, [packed.getvalue(), b" " * 5_000_000]):
        assert "unpacks to more than 4 MB" in send(desk, content).text
    assert send(desk, gzip.compress(EXPORT.encode()), "check").status_code == 200


def test_only_an_upload_may_be_larger_than_other_requests(rig):
    desk = rig.open()
    assert send(desk, "评论内容\n" + "很好用，非常满意\n" * 100_000, "check").status_code == 200
    assert desk.post("/try", data={"text": "x" * 1_100_000}).status_code == 413


def test_only_a_lead_may_upload(rig):
    desk = rig.open(desk_user_header="X-User", desk_roles={"li": "lead"})
    assert send(desk).headers["location"].startswith("/sign-in")
    desk.headers["X-User"] = "bo"
    assert (desk.get("/upload").status_code, send(desk).status_code) == (403, 403)


def test_one_file_loads_at_a_time_and_a_fault_is_shown(desk, monkeypatch):
    go_on = Event()

    def stuck(*_):
        go_on.wait(60)
        raise OSError("the disk is full")

    monkeypatch.setattr(loading, "import_file", stuck)
    first, second = (send(desk, date_order="dmy") for _ in range(2))
    go_on.set()
    assert second.status_code == 409 and "Another file is loading" in second.text
    assert "The load was interrupted" in finished(desk, first)
