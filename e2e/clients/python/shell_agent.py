"""An agent on the standard library alone, which waits for its input to end before it starts.

It keeps one connection to a Chat Completions API, and runs the commands of a reply all at once.
"""

import argparse
import gzip
import http.client
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

HOST, PATH = "api.openai.com", "/v1/chat/completions"
JSON = {"content-type": "application/json"}
GZIP = {"content-encoding": "gzip", "accept-encoding": "gzip"}
TOOL = {"type": "function", "function": {"name": "shell", "parameters": {"type": "object"}}}

parser = argparse.ArgumentParser()
parser.add_argument("prompt")
parser.add_argument("--local", metavar="ADDRESS", help="a server that speaks plain HTTP")
parser.add_argument("--gzip", action="store_true", help="compress in both directions")
parser.add_argument("--curl", action="store_true", help="start curl for each call")
args = parser.parse_args()
server = http.client.HTTPConnection(args.local) if args.local else http.client.HTTPSConnection(HOST)


def post(body):
    if args.curl:
        curl = ["curl", "-sSf", "--http2", "--json", "@-", f"https://{HOST}{PATH}"]
        return subprocess.check_output(curl, input=body)
    if args.gzip:
        server.request("POST", PATH, gzip.compress(body), JSON | GZIP)
        return gzip.decompress(server.getresponse().read())
    server.request("POST", PATH, body, JSON)
    return server.getresponse().read()


def run(call):
    output = subprocess.getoutput(json.loads(call["function"]["arguments"])["command"])
    return {"role": "tool", "tool_call_id": call["id"], "content": output}


sys.stdin.read()
messages = [{"role": "user", "content": args.prompt}]
while True:
    request = {"model": "gpt-4o", "tools": [TOOL], "messages": messages}
    reply = json.loads(post(json.dumps(request).encode()))["choices"][0]["message"]
    if "tool_calls" not in reply:
        break
    with ThreadPoolExecutor() as pool:
        messages += [reply, *pool.map(run, reply["tool_calls"])]
