"""The server's addresses. It stores documents and files, and hands everything else to a worker."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from joulecast.app.web.plain import plain_error
from joulecast.app.web.shelf import FILES, RUNS, Shelf, file_name
from joulecast.app.web.worker import TASKS
from joulecast.app.web.workers import Workers
from joulecast.core.errors import InputError
from joulecast.core.shipped import EXPERIMENTS
from joulecast.data.finder.cells.workbooks import LIMITS, within
from joulecast.report.chart_data import chart_script
from joulecast.studies.config.strict_yaml import MOST_BYTES, read_yaml

STATIC = Path(__file__).with_name("static")
STUDY = "/api/studies/{name}"


def application(shelf: Shelf, workers: Workers) -> Starlette:
    app = Starlette(
        routes=[
            Route("/api/start", _start),
            Route("/api/studies", _create, methods=["POST"]),
            Route(STUDY, _read),
            Route(STUDY, _save, methods=["PUT"]),
            Route(STUDY, _remove, methods=["DELETE"]),
            Route(f"{STUDY}/files/{{file}}", _upload, methods=["PUT"]),
            Route(f"{STUDY}/tasks/{{task}}", _task, methods=["POST"]),
            Route(f"{STUDY}/{{path:path}}", _download),
            Route("/report/charts.js", _charts),
            Mount("/report", StaticFiles(directory=str(files("joulecast.report") / "templates"))),
            Mount("/", StaticFiles(directory=STATIC, html=True)),
        ],
        exception_handlers={InputError: _refusal, OSError: _disk_fault, ClientDisconnect: _disk_fault},
    )
    app.state.shelf, app.state.workers = shelf, workers
    return app


def examples() -> dict[str, str]:
    """Returns the titles of the shipped studies that make one forecast, those with most scenarios first."""
    studies = {path.stem: read_yaml(path) for path in sorted(EXPERIMENTS.glob("*.yaml"))}
    single = [name for name, study in studies.items() if not study.keys() & {"sweep", "contest", "extends"}]
    single.sort(key=lambda name: -len(studies[name].get("scenarios", ())))
    return {name: studies[name].get("title", name) for name in single}


def _start(request: Request) -> Response:
    studies = request.app.state.shelf.listed()
    return JSONResponse({"examples": examples(), "studies": studies, "most_bytes": LIMITS["bytes"]})


def _charts(request: Request) -> Response:
    return Response(chart_script(), media_type="text/javascript")


def _create(request: Request) -> Response:
    return JSONResponse({"name": request.app.state.shelf.new()})


def _read(request: Request) -> Response:
    return JSONResponse(request.app.state.shelf.read(request.path_params["name"]))


async def _save(request: Request) -> Response:
    """Saves on the event loop, so that two saves cannot both pass for the next revision."""
    document = await _body(request)
    if not (isinstance(document.get("title"), str) and isinstance(document.get("revision", 0), int)):
        raise HTTPException(400)
    return JSONResponse(request.app.state.shelf.save(request.path_params["name"], document))


def _remove(request: Request) -> Response:
    request.app.state.shelf.remove(request.path_params["name"])
    return JSONResponse({})


async def _upload(request: Request) -> Response:
    shelf, (name, file) = request.app.state.shelf, request.path_params.values()
    try:
        within(int(request.headers.get("content-length", 0)), "bytes", file)
    except InputError as error:
        return JSONResponse({"error": plain_error(error)}, 413, {"Connection": "close"})
    if (shelf.folder(name) / FILES / file_name(file)).exists() and "replace" not in request.query_params:
        return JSONResponse({"error": {"message": f"This study has a file named {file} already."}}, 409)
    return JSONResponse({"file": await shelf.receive(name, file, request.stream())})


async def _task(request: Request) -> Response:
    name, task = request.path_params.values()
    if task not in TASKS:
        raise HTTPException(404)
    arguments = await _body(request) | {"folder": request.app.state.shelf.folder(name)}
    lines = request.app.state.workers.ask(name, task, arguments)
    return StreamingResponse(lines, media_type="application/x-ndjson")


def _download(request: Request) -> Response:
    folder = request.app.state.shelf.folder(request.path_params["name"]).resolve()
    path = (folder / request.path_params["path"].replace("\0", "")).resolve()
    if path.is_relative_to(folder / RUNS) and path.name == "report.html" and path.is_file():
        # The report states its own policy, which allows its one script.
        return FileResponse(path, headers={"Content-Security-Policy": "frame-ancestors 'none'"})
    if not (any(path.is_relative_to(folder / each) for each in (FILES, RUNS)) and path.is_file()):
        raise HTTPException(404)
    return FileResponse(path, media_type="application/octet-stream", filename=path.name)


async def _body(request: Request) -> dict[str, Any]:
    if int(request.headers.get("content-length", MOST_BYTES + 1)) > MOST_BYTES:
        raise InputError("This study has grown too large. Choose fewer series.")
    try:
        body = await request.json()
    except ValueError:
        raise HTTPException(400) from None
    if not isinstance(body, dict):
        raise HTTPException(400)
    return body


def _refusal(request: Request, error: Any) -> Response:
    return JSONResponse({"error": plain_error(error)}, 400)


def _disk_fault(request: Request, error: Exception) -> Response:
    cause = getattr(error, "strerror", None) or "it was interrupted"
    return JSONResponse({"error": {"message": f"That could not be stored: {cause}."}}, 507)
