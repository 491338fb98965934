"""Starts the server, opens what the command names, and prints the address."""

import socket
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import uvicorn

from joulecast.app.web.guard import Guard
from joulecast.app.web.routes import application
from joulecast.app.web.shelf import Shelf
from joulecast.app.web.workers import Workers


def serve(listener: socket.socket, folder: Path, sources: Sequence[str], open_browser: bool) -> None:
    host, port = listener.getsockname()
    shelf = Shelf(folder)
    with closing(Workers()) as workers:
        page = f"#{_opened(shelf, sources)}" if sources else ""
        guard = Guard(application(shelf, workers), port)
        address = f"http://{host}:{port}/?token="
        print(f"joulecast is at\n\n    {address}{guard.token}{page}\n")
        print(f"Your work is kept in {folder}. Ctrl-C stops it.", flush=True)
        if open_browser:  # other users can read a browser's arguments, so its token works only once
            launch = f"{address}{guard.single_use_token()}{page}"
            threading.Thread(target=webbrowser.open, args=[launch], daemon=True).start()
        settings = uvicorn.Config(
            guard,
            log_level="error",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(settings).run([listener])


def _opened(shelf: Shelf, sources: Sequence[str]) -> str:
    """Stores what the command names, and returns its name. The same study and data resume earlier work."""
    from joulecast.app.web.tasks.opening import from_command

    name = shelf.new()
    try:
        document = from_command(shelf.folder(name), sources)
    except BaseException:
        shelf.remove(name)
        raise
    if earlier := next((each for each in shelf.listed() if each["origin"] == document["origin"]), None):
        shelf.remove(name)
        return earlier["name"]
    shelf.save(name, document)
    return name
