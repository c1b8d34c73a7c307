"""A fake model API server on the loopback interface."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def create_review(verdict="pass", *remarks):
    keys = ("path", "line", "text")
    return {"verdict": verdict, "remarks": [dict(zip(keys, r, strict=True)) for r in remarks]}


def find_unsupported_parameter(body):
    """Return a key of an Anthropic request that current Claude models reject, or None."""
    keys = {*body, *re.findall(r'"(\w+)":', json.dumps(body.get("output_config")))}
    return min(keys & {"temperature", "tool_choice", "maxItems", "maxLength"}, default=None)


class ModelServer(ThreadingHTTPServer):
    """Sends its `responses` in order, and then repeats the last one.

    A response is the model's output (a mapping or text), a `(status, body)` pair, or None to hang.
    """

    def __init__(self, *responses):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.responses = list(responses)
        self.requests = []
        self.stopped = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def create_policy(self, **settings):
        url = f"http://127.0.0.1:{self.server_port}"
        return {"review": {"model": "stand-in", "url": url, **settings}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, **body})
        responses = self.server.responses
        response = responses.pop(0) if len(responses) > 1 else responses[0]
        if response is None:
            self.server.stopped.wait()
            return
        if self.path.endswith("/messages") and (parameter := find_unsupported_parameter(body)):
            response = (400, f"{parameter} is not supported")
        status, payload = (
            response if isinstance(response, tuple) else (200, self._build_body(response))
        )
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write((payload if isinstance(payload, str) else json.dumps(payload)).encode())

    def _build_body(self, response):
        content = response if isinstance(response, str) else json.dumps(response)
        if self.path.endswith("/messages"):
            blocks = [{"type": "thinking", "thinking": ""}, {"type": "text", "text": content}]
            return {"content": blocks, "stop_reason": "end_turn"}
        return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}

    def log_message(self, *_):
        pass
