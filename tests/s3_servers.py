"""S3 servers on loopback, and a gateway in front of them that checks signatures and adds faults."""

import contextlib
import hashlib
import http.client
import logging
import os
import re
import socket
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from support import ROOT, Program, wait_until

ACCESS_KEY = "AKIAQUERNTESTS000001"
SECRET_KEY = "s3cr3t/of+the/Quern+tests00000000000001"


@contextlib.contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


@contextlib.contextmanager
def moto(_folder):
    """Yields its port. It accepts any signature, which is why the gateway checks them."""
    from moto.moto_server.werkzeug_app import create_backend_app
    from werkzeug.serving import make_server

    app, lock = create_backend_app("s3"), threading.Lock()

    def one_at_a_time(environment, start_response):
        with lock:
            return list(app(environment, start_response))

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with serving(make_server("127.0.0.1", 0, one_at_a_time, threaded=True)) as server:
        yield server.port


@contextlib.contextmanager
def minio(folder):
    """Yields its port."""
    tools = Program(ROOT / "scripts/lib/s3-tools.sh")(timeout=900).stdout.strip()
    # The kernel gives no one else a port that is bound. MinIO can still listen on this one, since
    # both sockets have SO_REUSEADDR and this one does not listen.
    reserved = socket.socket()
    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reserved.bind(("127.0.0.1", 0))
    port = reserved.getsockname()[1]
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": SECRET_KEY,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    command = [f"{tools}/minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", "data"]

    def is_ready():
        connection = http.client.HTTPConnection("127.0.0.1", port)
        with contextlib.suppress(OSError), contextlib.closing(connection):
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200

    with reserved, subprocess.Popen(command, env=environment, cwd=folder) as server:
        try:
            wait_until(is_ready, seconds=120)
            yield port
        finally:
            server.kill()


@dataclass
class Call:
    """One request to the gateway."""

    method: str
    target: str
    headers: dict
    body: bytes
    forward: object = None
    """Passes the request on, and returns the server's status, headers and body."""

    @property
    def key(self):
        return unquote(urlsplit(self.target).path)[1:].partition("/")[2]

    @property
    def operation(self):
        query = dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))
        if "uploadId" in query:
            return {"PUT": "part", "POST": "complete", "DELETE": "abort"}[self.method]
        if "uploads" in query:
            return "begin" if self.method == "POST" else "list uploads"
        if "x-amz-copy-source" in self.headers:
            return "copy"
        return "list" if "list-type" in query else self.method.lower()


def error(status, code, message="It failed.", **headers):
    body = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>".encode()
    return status, {name.replace("_", "-"): value for name, value in headers.items()}, body


class Gateway(ThreadingHTTPServer):
    """`fault` may answer a Call in the server's place. It hangs up if it raises ConnectionError."""

    request_queue_size = 512

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream_port = upstream_port
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.secrets = {ACCESS_KEY: SECRET_KEY}
        self.region = "us-east-1"
        self.is_public = False
        self.fault = lambda call: None
        self.calls = []

    def handle_error(self, request, client_address):
        """Clients that are killed, or that have read enough, hang up."""

    def operations(self, name):
        return [call for call in self.calls if call.operation == name]

    def refusal(self, call):
        """Signs the request anew with Amazon's own library, from what the request means."""
        from botocore.auth import S3SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.credentials import Credentials

        if "authorization" not in call.headers:
            return None if self.is_public else error(403, "AccessDenied")
        pattern = r"Credential=(\w+)/\d+/(.+)/s3/aws4_request, SignedHeaders=(.+), Signature=(\w+)"
        key, region, names, signature = re.search(pattern, call.headers["authorization"]).groups()
        if key not in self.secrets:
            return error(403, "InvalidAccessKeyId", f"There is no key {key}.")
        if region != self.region:
            return error(301, "PermanentRedirect", x_amz_bucket_region=self.region)
        needed = {name for name in call.headers if name.startswith("x-amz-")} | {"host"}
        digests = ("UNSIGNED-PAYLOAD", hashlib.sha256(call.body).hexdigest())
        url = urlsplit(call.target)
        request = AWSRequest(
            call.method,
            f"http://{call.headers['host']}{quote(unquote(url.path))}",
            {name: call.headers[name] for name in names.split(";")},
            params=parse_qsl(url.query, keep_blank_values=True),
        )
        request.context["timestamp"] = call.headers["x-amz-date"]
        signer = S3SigV4Auth(Credentials(key, self.secrets[key]), "s3", region)
        text = signer.string_to_sign(request, signer.canonical_request(request))
        if (
            signature != signer.signature(text, request)
            or not needed <= set(names.split(";"))
            or call.headers["x-amz-content-sha256"] not in digests
        ):
            return error(403, "SignatureDoesNotMatch")
        return None

    def forward(self, call):
        connection = http.client.HTTPConnection("127.0.0.1", self.upstream_port)
        with contextlib.closing(connection):
            headers = {"authorization": "public", **call.headers}
            connection.request(call.method, call.target, call.body, headers)
            reply = connection.getresponse()
            body = reply.read()
            return reply.status, {name.lower(): text for name, text in reply.getheaders()}, body


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        length = int(self.headers.get("content-length", 0))
        headers = {name.lower(): text for name, text in self.headers.items()}
        call = Call(self.command, self.path, headers, self.rfile.read(length))
        if len(call.body) < length:
            raise ConnectionError
        call.forward = lambda: self.server.forward(call)
        self.server.calls.append(call)
        reply = self.server.refusal(call) or self.server.fault(call) or call.forward()
        call.body = b""
        status, headers, body = reply
        headers = {"content-length": str(len(body)), **headers}
        self.send_response_only(status)
        for name in headers.keys() - {"connection", "transfer-encoding"}:
            self.send_header(name, headers[name])
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
            self.close_connection = len(body) < int(headers["content-length"])

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer


class Bucket:
    """A new bucket, which the test reaches directly and Quern through the gateway."""

    def __init__(self, client, gateway):
        self.client, self.gateway = client, gateway
        self.name = f"b{os.urandom(6).hex()}"
        client.create_bucket(Bucket=self.name)

    def uri(self, key=""):
        return f"s3a://{self.name}/{key}"

    def put(self, key, content):
        self.client.put_object(Bucket=self.name, Key=key, Body=content)
        return self.uri(key)

    def read(self, key):
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def objects(self, prefix=""):
        pages = self.client.get_paginator("list_objects_v2").paginate(
            Bucket=self.name, Prefix=prefix
        )
        return sorted(entry["Key"] for page in pages for entry in page.get("Contents", []))

    def uploads(self):
        """The unfinished ones. Not every server lists those of a whole bucket."""
        keys = {call.key for call in self.gateway.operations("begin")}
        pages = (self.client.list_multipart_uploads(Bucket=self.name, Prefix=key) for key in keys)
        return [upload["Key"] for page in pages for upload in page.get("Uploads", [])]
