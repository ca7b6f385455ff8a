"""ClickHouse's HTTP interface in front of chDB, which is its current engine without a listener.

    listen.py FOLDER [PORT]

Keeps its data in FOLDER, prints the port that it took on loopback, and serves until its standard
input is closed. It has no users and no compression, and holds each request and answer in memory.
`/queries?database=NAME` tells how many statements a database has been sent.
"""

import os
import re
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from email.parser import BytesParser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import NamedTemporaryFile
from urllib.parse import parse_qsl, urlsplit

import chdb  # type: ignore[import-not-found]

INSERT = re.compile(r"\s*(INSERT\s.*?)\s+FORMAT\s+(\w+)\s*", re.DOTALL | re.IGNORECASE)
ERROR_CODE = re.compile(r"Code: (\d+)")
# What an address may hold that is not a setting of the engine.
OF_THE_INTERFACE = {
    "buffer_size",
    "database",
    "default_format",
    "password",
    "query",
    "query_id",
    "user",
    "wait_end_of_query",
}

Options = dict[str, str]


def quoted(text: str, quote: str) -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


def preamble(options: Options) -> tuple[str, ...]:
    """The statements that give a session the database and the settings of a request."""
    statements = [
        f"SET {quoted(name, '`')} = " + quoted(value, "'")
        for name, value in sorted(options.items())
        if name not in OF_THE_INTERFACE and not name.startswith("param_")
    ]
    if database := options.get("database"):
        statements.append(f"USE {quoted(database, '`')}")
    return tuple(statements)


class Engine:
    """Runs statements, each in a session that nothing else is using."""

    MOST_KINDS_OF_SESSION = 64

    def __init__(self, folder: str) -> None:
        self.folder = folder
        # The engine shuts down with its last connection.
        self.anchor = chdb.connect(folder)
        self.idle: defaultdict[tuple[str, ...], list[chdb.Connection]] = defaultdict(list)
        self.lock = threading.Lock()

    def run(self, options: Options, body: bytes) -> bytes:
        statement = options.get("query", "")
        with self.session(preamble(options)) as session:
            if insert := INSERT.fullmatch(statement):
                # `send_insert` would report success for rows that the table has refused.
                with NamedTemporaryFile(buffering=0) as rows:
                    rows.write(body)
                    source = quoted(rows.name, "'")
                    session.query(f"{insert[1]} FROM INFILE {source} FORMAT {insert[2]}")
                return b""
            params = {
                name.removeprefix("param_"): value
                for name, value in options.items()
                if name.startswith("param_")
            }
            output = options.get("default_format", "TabSeparated")
            return bytes(session.query(statement + body.decode(), output, params).bytes())

    @contextmanager
    def session(self, statements: tuple[str, ...]) -> Iterator["chdb.Connection"]:
        with self.lock:
            session = self.idle[statements].pop() if self.idle[statements] else None
        if session is None:
            session = chdb.connect(self.folder)
            for statement in statements:
                session.query(statement)
        # A session that has failed is not used again.
        yield session
        with self.lock:
            if len(self.idle) > self.MOST_KINDS_OF_SESSION:
                self.idle.clear()
            self.idle[statements].append(session)


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, port: int, engine: Engine) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.engine = engine
        self.queries: Counter[str] = Counter()

    def handle_error(self, request: object, client_address: object) -> None:
        """A client that has hung up is no news."""
        if not isinstance(sys.exception(), ConnectionError):
            sys.excepthook(*sys.exc_info())


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_POST(self) -> None:
        url = urlsplit(self.path)
        options = dict(parse_qsl(url.query, keep_blank_values=True))
        body, database = self.read_body(), options.get("database", "")
        if url.path == "/queries":
            return self.answer(HTTPStatus.OK, b"%d" % self.server.queries[database])
        self.server.queries[database] += 1
        if self.headers.get_content_type() == "multipart/form-data":
            options, body = options | self.form_fields(body), b""
        if not body and "query" not in options:
            return self.answer(HTTPStatus.OK, b"Ok.\n")
        try:
            result = self.server.engine.run(options, body)
        except (RuntimeError, UnicodeError) as error:
            return self.refuse(str(error))
        self.answer(HTTPStatus.OK, result)

    do_GET = do_POST

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.read_exactly(int(self.headers.get("Content-Length", 0)))
        return b"".join(iter(self.read_chunk, b""))

    def read_chunk(self) -> bytes:
        size = self.rfile.readline()
        if not size:
            raise ConnectionAbortedError
        return self.read_exactly(int(size, 16) + 2).removesuffix(b"\r\n")

    def read_exactly(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if len(data) < size:
            raise ConnectionAbortedError
        return data

    def form_fields(self, body: bytes) -> Options:
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        fields = {}
        for part in BytesParser().parsebytes(head + body).walk():
            name = part.get_param("name", header="Content-Disposition")
            if isinstance(value := part.get_payload(decode=True), bytes):
                fields[str(name)] = value.decode()
        return fields

    def refuse(self, complaint: str) -> None:
        code = ERROR_CODE.search(complaint)
        text = complaint[code.start() :] if code else complaint
        self.answer(HTTPStatus.INTERNAL_SERVER_ERROR, text.encode(), code[1] if code else None)

    def answer(self, status: HTTPStatus, body: bytes, error_code: str | None = None) -> None:
        self.send_response_only(status)
        if error_code:
            self.send_header("X-ClickHouse-Exception-Code", error_code)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main(folder: str, port: str = "0") -> None:
    server = Server(int(port), Engine(folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
    # Queries may be under way, and the engine's own shutdown would wait for them.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
