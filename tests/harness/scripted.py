"""A model endpoint on loopback, in both harness lines' formats, behind which the test plays the model."""

import json
import queue
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

PATIENCE = 240
_numbers = count(1)


class Chat:
    """One conversation. The harness must be given `task`, by which its requests are recognised."""

    def __init__(self):
        self.task = f"conversation-{next(_numbers)}-task"
        self.requests, self.replies = queue.Queue(), queue.Queue()
        self.request = None
        self.process = None

    def wait(self):
        """Until the harness asks for the next step."""
        deadline = time.monotonic() + PATIENCE
        while self.request is None:
            try:
                self.request = self.requests.get(timeout=0.2)
            except queue.Empty:
                assert self.process.poll() is None, self.process.output()
                assert time.monotonic() < deadline, self.process.output()
        return self.request

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.wait()["tools"]]

    def call(self, name, /, **arguments):
        return self.call_together((name, arguments))[0]

    def call_together(self, *calls):
        """Returns the text that the model is shown for each call."""
        numbered = [(f"call_{next(_numbers)}", name, json.dumps(arguments)) for name, arguments in calls]
        self._reply(numbered)
        results = dict(_results(self.wait()["messages"]))
        return [results[number] for number, _, _ in numbered]

    def finish(self):
        self._reply("Done.")
        self.requests = None

    def _reply(self, reply):
        self.wait()
        self.request = None
        self.replies.put(reply)


class Model:
    def __init__(self):
        self.chats = []
        self.side_requests = []
        """Those that offer no tools: for a conversation's title, or for a link."""
        self.side_answer = "Nothing to say."

    def chat(self):
        self.chats.append(Chat())
        return self.chats[-1]

    def _answer(self, request):
        if not request.get("tools"):
            self.side_requests.append(request)
            return self.side_answer
        (chat,) = (chat for chat in self.chats if chat.task in json.dumps(request["messages"]))
        if chat.requests is None:
            return "Done."
        chat.requests.put(request)
        return chat.replies.get(timeout=PATIENCE)

    @contextmanager
    def serving(self):
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                reply = model._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                events = _messages_events if self.path.endswith("/messages") else _completions_events
                with suppress(ConnectionError):  # some tests kill the harness
                    self.send_response(200)
                    self.send_header("Content-Type", "text/event-stream")
                    self.end_headers()
                    self.wfile.write("".join(events(reply)).encode())

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            self.url = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield self
            finally:
                for chat in self.chats:
                    chat.replies.put("Done.")
                server.shutdown()


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _results(messages):
    for message in messages:
        if message["role"] == "tool":
            yield message["tool_call_id"], _text(message["content"])
        elif isinstance(message["content"], list):
            for block in message["content"]:
                if block["type"] == "tool_result":
                    yield block["tool_use_id"], _text(block["content"])


def _completions_events(reply):
    if isinstance(reply, str):
        delta, reason = {"content": reply}, "stop"
    else:
        calls = [
            {"index": index, "id": number, "type": "function", "function": {"name": name, "arguments": text}}
            for index, (number, name, text) in enumerate(reply)
        ]
        delta, reason = {"tool_calls": calls}, "tool_calls"
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    for choice in ({"delta": delta}, {"delta": {}, "finish_reason": reason}):
        yield f"data: {json.dumps({'choices': [{'index': 0, **choice}], 'usage': usage})}\n\n"
    yield "data: [DONE]\n\n"


def _messages_events(reply):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    if isinstance(reply, str):
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply})]
    else:
        blocks = [
            (
                {"type": "tool_use", "id": number, "name": name, "input": {}},
                {"type": "input_json_delta", "partial_json": text},
            )
            for number, name, text in reply
        ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "content": []}
    yield event("message_start", message=message | {"model": "scripted", "usage": usage})
    for index, (block, delta) in enumerate(blocks):
        yield event("content_block_start", index=index, content_block=block)
        yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    reason = "end_turn" if isinstance(reply, str) else "tool_use"
    yield event("message_delta", delta={"stop_reason": reason}, usage=usage)
    yield event("message_stop")
