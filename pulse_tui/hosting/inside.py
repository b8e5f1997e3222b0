"""Runs inside the sandbox: serves the `app` of app.py on a Unix socket. Only the standard library is assumed."""

from __future__ import annotations

import importlib
import os
import socket
import socketserver
import sys
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer


class Server(socketserver.ThreadingMixIn, WSGIServer):
    address_family = socket.AF_UNIX
    daemon_threads = True
    server_name = "localhost"
    server_port = 80

    def get_request(self) -> tuple[socket.socket, Any]:
        return self.socket.accept()[0], ("127.0.0.1", 0)


def main(listening: str, packages: str) -> None:
    """Pulse has bound the socket and passed it in, so the app has no say in where Pulse connects."""
    sys.path[:0] = [os.getcwd(), packages]
    app = importlib.import_module("app").app  # as a module, so that its other files can import it too
    server = Server(("", 0), WSGIRequestHandler, bind_and_activate=False)
    server.socket = socket.socket(fileno=int(listening))
    server.setup_environ()
    server.set_app(app)
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
