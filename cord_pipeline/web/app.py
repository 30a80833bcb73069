"""The review screen as a web app, and the server that runs it."""

import errno
import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from cord_pipeline.model.errors import InputError
from cord_pipeline.store.home import Home
from cord_pipeline.web import document_routes, queue_routes, rate_routes
from cord_pipeline.web.audit import routes as audit_routes
from cord_pipeline.web.guards import guard
from cord_pipeline.web.judging import routes as judging_routes
from cord_pipeline.web.pages import asks_for_page, id_of_home, render
from cord_pipeline.web.prepared import Prepared, StillWorking, waiting_page
from cord_pipeline.web.presence import Presence
from cord_pipeline.web.rounds import routes as rounds_routes
from cord_pipeline.web.templating import STATIC
from cord_pipeline.web.thresholds import routes as threshold_routes

ADDRESS = "127.0.0.1"


def create_app(home: Home) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.home = home
    app.state.presence = Presence()
    app.state.prepared = Prepared()
    app.add_exception_handler(StillWorking, waiting_page)
    app.middleware("http")(guard)
    for expected in (InputError, HTTPException, RequestValidationError, OSError):
        app.add_exception_handler(expected, _explain)
    for routes in (
        queue_routes,
        document_routes,
        rate_routes,
        threshold_routes,
        audit_routes,
        rounds_routes,
        judging_routes,
    ):
        app.include_router(routes.router)

    @app.get("/home.js")
    def home_script() -> Response:
        return Response(f'export default "{id_of_home(home)}";', media_type="text/javascript")

    app.mount("/static", StaticFiles(directory=STATIC))
    return app


def serve(home: Home, port: int, announce: Callable[[str], None]) -> None:
    """Run until interrupted. Port 0 takes any free one."""
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise InputError(f"Port {port} is in use. Choose another with --port.") from error
    with listener:
        config = uvicorn.Config(create_app(home), log_level="warning", server_header=False)
        announce(f"http://{ADDRESS}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])


def _explain(request: Request, error: Exception) -> Response:
    """A page for a person; `{"error": …}` for the screen's own requests."""
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, message = 400, f"{first['loc'][-1]!a}: {first['msg']}."
    else:
        status, message = 400 if isinstance(error, InputError) else 503, str(error)
    if asks_for_page(request):
        return render("error.html", status, message=message)
    return JSONResponse({"error": message}, status)
