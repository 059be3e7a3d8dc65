"""HTTP for the explorer: routes, limits, errors as JSON, and the guard against other sites' pages."""

import asyncio
import logging
import os
import webbrowser
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from importlib.resources import files
from pathlib import PurePath
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from crawler import InputError, StorageError

from .api import GET_CALLS, POST_CALLS, Arguments, Call
from .service import Service
from .settings import ServeSettings

log = logging.getLogger(__name__)

MAX_BODY = 1 << 20
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def serve(kb: str | os.PathLike[str] | None = None, **options: Any) -> None:
    """Serve the explorer until interrupted. `options` are those of `ServeSettings`.

    With no `kb` it serves the `model` alone or, if there is none either, the built-in directory.
    """
    settings = ServeSettings.of(**options)
    app = make_app(kb, settings)
    with suppress(KeyboardInterrupt):
        asyncio.run(_run(app, settings))


def make_app(kb: str | os.PathLike[str] | None, settings: ServeSettings) -> web.Application:
    service = Service(kb, settings.model)
    app = web.Application(client_max_size=MAX_BODY, middlewares=[_errors_as_json, _guard(settings.host)])
    queues = {"categorize": ThreadPoolExecutor(1)}  # so that calls that wait for learning hold up no others
    for route, calls in ((web.get, GET_CALLS), (web.post, POST_CALLS)):
        app.add_routes(
            route(f"/api/{name}", _handler(call, service, queues.get(name))) for name, call in calls.items()
        )
    for file in (files(__package__) / "page").iterdir():
        if content_type := _TYPES.get(PurePath(file.name).suffix):
            path = "/" + file.name.removeprefix("index.html")
            app.router.add_get(path, _static(file.read_bytes(), content_type))
    return app


async def _run(app: web.Application, settings: ServeSettings) -> None:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1, handler_cancellation=True)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            place, cause = f"{settings.host}, port {settings.port}", os.strerror(abs(error.errno or 0))
            raise InputError(
                f"Cannot listen on {place} ({cause}); choose another --port or --host."
            ) from None
        address = URL.build(scheme="http", host=settings.host, port=runner.addresses[0][1], path="/")
        log.info("Exploring at %s (Ctrl-C to stop)", address)
        if settings.open:
            await asyncio.to_thread(webbrowser.open, str(address))
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()


def _handler(call: Call, service: Service, executor: Executor | None) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        fields = await _body(request) if request.method == "POST" else request.query
        loop = asyncio.get_running_loop()
        return _json(await loop.run_in_executor(executor, call, service, Arguments(fields)))

    return handle


def _static(body: bytes, content_type: str) -> Handler:
    async def handle(_: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=_HEADERS)

    return handle


async def _body(request: web.Request) -> dict[str, Any]:
    with suppress(orjson.JSONDecodeError, web.RequestPayloadError):
        if isinstance(fields := orjson.loads(await request.read()), dict):
            return fields
    raise InputError("The body is not a JSON object in UTF-8; see docs/explorer.md for each call's fields.")


def _json(value: Any, status: int = 200) -> web.Response:
    return web.Response(
        body=orjson.dumps(value), status=status, content_type="application/json", headers=_HEADERS
    )


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InputError as error:
        return _json({"error": str(error)}, 400)
    except StorageError as error:
        return _json({"error": str(error)}, 503)
    except web.HTTPRequestEntityTooLarge:
        return _json({"error": f"The request is over {MAX_BODY:,} bytes; send less text at a time."}, 413)
    except web.HTTPClientError as error:
        return _json({"error": f"{error.reason}."}, error.status)


def _guard(host: str) -> Middleware:
    """Another site's page can aim a browser here, even under a name of its own (DNS rebinding)."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        reached_at = request.get_extra_info("sockname", [host])[0]
        named = request.headers.get("Host", "")
        if _host_in(named) not in {*_LOOPBACK, host.lower(), reached_at}:
            raise web.HTTPForbidden(reason="This Host is not served; use the address that odpkit printed")
        if request.headers.get("Origin", f"//{named}").partition("//")[2] != named:
            raise web.HTTPForbidden(reason="Pages of other sites may not call this server")
        return await handler(request)

    return guard


def _host_in(header: str) -> str:
    name, colon, port = header.lower().rpartition(":")
    return (name if colon and port.isdecimal() else header.lower()).removeprefix("[").removesuffix("]")
