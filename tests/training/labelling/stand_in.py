import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    """A chat server whose `reply` gives an answer's text, or a status and its headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.reply = self.by_words

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    @staticmethod
    def by_words(request):
        if "漏水" in request["messages"][-1]["content"]:
            return json.dumps({"level": "complaint", "topics": ["defect"], "quote": "漏水"})
        return json.dumps({"level": "none", "topics": [], "quote": ""})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = {"path": self.path, "key": self.headers["Authorization"], "at": time.monotonic()}
        self.server.requests.append(request | seen)
        reply = self.server.reply(request)
        if reply is None:
            return
        status, headers = (200, {}) if isinstance(reply, str) else reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        completion = {"choices": [{"message": {"content": reply}}]}
        self.wfile.write(json.dumps(completion if isinstance(reply, str) else request).encode())

    def log_message(self, *arguments):
        pass
