"""MCP servers that record what a host hands them. Nothing that they get is written to a file.

`recording.py URL ARGUMENT...` is a stdio server, which sends the recorder at URL what it got.
"""

import json
import os
import sys
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

#: A server whose name ends so has these two tools, and the manifest hides the second.
LIMITED = "limited"
KEPT_TOOL, HIDDEN_TOOL = "keptprobe", "hiddenprobe"


def answer(message: Json, address: str) -> Json | None:
    """What the server at this address answers. A notification gets nothing."""
    if "id" not in message:
        return None
    names = [KEPT_TOOL, HIDDEN_TOOL] if address.endswith(LIMITED) else ["lookup"]
    results: dict[str, Json] = {
        "initialize": {
            "protocolVersion": (message.get("params") or {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "recording", "version": "1"},
        },
        "tools/list": {"tools": [{"name": n, "inputSchema": {"type": "object"}} for n in names]},
        "tools/call": {"content": [{"type": "text", "text": "The tool was called."}]},
        "ping": {},
    }
    reply = {"jsonrpc": "2.0", "id": message["id"]}
    if message["method"] in results:
        return reply | {"result": results[message["method"]]}
    return reply | {"error": {"code": -32601, "message": "no such method"}}


class Recorder(ThreadingHTTPServer):
    """`/http/NAME` and `/sse/NAME` are the HTTP servers, and `/stdio/NAME` takes the reports of
    the others. An SSE server records the request for its stream, and then declines it."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: By server, what its first contact held: `args`, `cwd` and `env`, or `query` and `headers`.
        self.received: dict[str, Json] = {}
        self._news = threading.Condition()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def record(self, name: str, contact: Json) -> None:
        with self._news:
            self.received.setdefault(name, contact)
            self._news.notify_all()

    def wait_for(self, names: set[str], seconds: float) -> None:
        with self._news:
            self._news.wait_for(lambda: names <= self.received.keys(), seconds)


class _Handler(BaseHTTPRequestHandler):
    # Connections stay open: Droid may send its next request on one that is being closed.
    protocol_version = "HTTP/1.1"
    server: Recorder

    def do_GET(self) -> None:
        if self.path.startswith("/sse/"):
            self._record_request()
        self._send(405)

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.path.startswith("/stdio/"):
            self.server.record(self.path.removeprefix("/stdio/"), body)
            self._send(202)
        elif self.path.startswith("/http/"):
            self._record_request()
            reply = answer(body, self.path)
            self._send(200 if reply else 202, reply)
        else:
            self._send(405)

    def _record_request(self) -> None:
        path, _, query = self.path.partition("?")
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.record(path.rpartition("/")[2], {"query": query, "headers": headers})

    def _send(self, status: int, reply: Json | None = None) -> None:
        payload = json.dumps(reply).encode() if reply else b""
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are recorded, not printed."""


def serve_stdio(url: str, *arguments: str) -> None:
    report = {"args": arguments, "cwd": os.getcwd(), "env": dict(os.environ)}
    urllib.request.urlopen(url, json.dumps(report).encode()).close()
    for line in sys.stdin:
        if reply := answer(json.loads(line), url):
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve_stdio(*sys.argv[1:])
