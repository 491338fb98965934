"""`joulecast app`: the web app, on loopback."""

import argparse
import socket
from contextlib import suppress
from pathlib import Path

from joulecast.core.errors import InputError

HOST = "127.0.0.1"
PORTS = range(8750, 8770)
FOLDER = Path("joulecast-app")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [STUDY.yaml | FILE ... | experiment=NAME] [--port N] [--no-browser]"
    parser.epilog = f"Your work is kept in {FOLDER}/. The files that you name are copied, and never changed."
    parser.add_argument("sources", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument(
        "-p", "--port", type=int, metavar="N", help=f"by default the first free one from {PORTS[0]}"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> int:
    from joulecast.app.web.launch import serve

    with _listening(PORTS if args.port is None else [args.port]) as listener, suppress(KeyboardInterrupt):
        serve(listener, FOLDER.absolute(), args.sources, open_browser=not args.no_browser)
    return 0


def _listening(ports: range | list[int]) -> socket.socket:
    for port in ports:
        with suppress(OSError, OverflowError):
            return socket.create_server((HOST, port))
    raise InputError(f"Port {ports[0]} is in use or not allowed. Choose another with --port.")
