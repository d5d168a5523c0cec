import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

from tests.pubmed.samples import document
from tests.text.conftest import small_model  # noqa: F401


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.reply(*self.server.answer(self.path, form))

    def do_GET(self):
        self.reply(
            200 if self.path in self.server.files else 404, self.server.files.get(self.path, b"")
        )

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class FakeEUtilities(ThreadingHTTPServer):
    """esearch with its cap and date ranges, and efetch, which leaves out what it lacks."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.hits = {}  # PMID: (a phrase of the terms that find it, {date field: day})
        self.records = {}
        self.files = {}  # by path
        self.script = []  # replies to give first; None stands for the true one
        self.requests = []

    def answer(self, path, form):
        self.requests.append(form | {"path": path, "time": time.monotonic()})
        if self.script and (reply := self.script.pop(0)):
            return reply
        if path == "/efetch.fcgi":
            return 200, document(*(self.records.get(int(id), "") for id in form["id"].split(",")))
        ranges = re.findall(r"([\d/]+):([\d/]+)\[(\w+)\]", form["term"])
        found = [
            pmid
            for pmid, (phrase, days) in self.hits.items()
            if phrase in form["term"] and all(a <= days[field] <= b for a, b, field in ranges)
        ]
        ids = "".join(f"<Id>{id}</Id>" for id in found[: min(int(form.get("retmax", 20)), 9999)])
        body = f"<eSearchResult><Count>{len(found)}</Count><IdList>{ids}</IdList></eSearchResult>"
        return 200, body.encode()


@pytest.fixture
def server():
    with FakeEUtilities() as fake:
        threading.Thread(target=fake.serve_forever, args=[0.01], daemon=True).start()
        yield fake
        fake.shutdown()
