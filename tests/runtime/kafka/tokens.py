"""An OIDC provider's token endpoint, which gives out unsigned tokens."""

import json
import time
from base64 import b64decode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, unquote_plus


def _unsigned(subject, lifetime):
    claims = {"sub": subject, "iat": int(time.time()), "exp": time.time() + lifetime}
    parts = (urlsafe_b64encode(json.dumps(part).encode()) for part in ({"alg": "none"}, claims))
    return "".join(f"{part.decode().rstrip('=')}." for part in parts)


@contextmanager
def token_provider(client_id, secret, lifetime=600):
    """Yields the server. `forms` has what each client asked for, and `down` makes it fail."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"])).decode()
            login = b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
            if server.down or list(map(unquote_plus, login.split(":"))) != [client_id, secret]:
                self.send_error(503 if server.down else 401)
                return
            server.forms.append(dict(parse_qsl(form)))
            self.send_response(200)
            self.end_headers()
            answer = {"access_token": _unsigned(client_id, lifetime), "expires_in": lifetime}
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/token"
        server.forms, server.down = [], False
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
