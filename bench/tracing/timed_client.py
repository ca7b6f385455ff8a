"""Makes a model call for each line of input, and prints how long its writes and reads took.

Each write and read is one call of OpenSSL for 4 KB, on a socket that is ready for it.
"""

import json
import select
import socket
import ssl
import sys
from pathlib import Path
from time import perf_counter_ns as now

HOST = "api.openai.com"
PIECE = 4096
LAST_EVENT = b"data: [DONE]\n\n"

body = Path(sys.argv[1]).read_bytes()
head = (
    f"POST /v1/chat/completions HTTP/1.1\r\nhost: {HOST}\r\n"
    f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
)
request = head.encode() + body


def time_writes(tls):
    for offset in range(0, len(request), PIECE):
        piece = request[offset : offset + PIECE]
        select.select([], [tls], [])
        start = now()
        tls.write(piece)
        nanos = now() - start
        if len(piece) == PIECE:
            yield nanos


def time_reads(tls):
    tail = b""
    while not tail.endswith(LAST_EVENT):
        if not tls.pending():
            select.select([tls], [], [])
        start = now()
        piece = tls.read(PIECE)
        nanos = now() - start
        if not piece:
            sys.exit("the server hung up")
        if len(piece) == PIECE:
            yield nanos
        tail = tail[-len(LAST_EVENT) :] + piece


tcp = socket.create_connection((HOST, 443))
tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
with ssl.create_default_context().wrap_socket(tcp, server_hostname=HOST) as tls:
    print("connected", flush=True)
    for _ in sys.stdin:
        print(json.dumps([list(time_writes(tls)), list(time_reads(tls))]), flush=True)
