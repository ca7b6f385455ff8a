"""The model of a quick run: `scripted_model.py PORT`. It treats the first four tasks each its way."""

import json
import sys
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

TASKS = tomllib.loads(Path(__file__).with_name("tasks.toml").read_text())["tasks"]
DONE = "Final Answer: done"


def reply(request):
    text = "\n".join(message["content"] for message in request["messages"])
    number, task = next(it for it in enumerate(TASKS) if it[1]["goal"] in text)
    solution = f"Action: shell: {task['solution']}"
    is_first_start = request["seed"] < task["seed"] + 8
    if solution in text:
        return DONE
    return [
        solution,
        DONE if is_first_start else solution,
        solution if "does not exist" in text else DONE,
        solution if "keeps failing" in text else "Action: shell: cat missing.txt",
    ][number]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer({})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        message = {"role": "assistant", "content": reply(request)}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        self.answer({"model": request["model"], "choices": [choice], "usage": usage})

    def answer(self, body):
        data = json.dumps(body).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
