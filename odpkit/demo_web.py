"""The demo's small web: the model-written sites of data/demo, served on loopback."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

DATA = files("odpkit_data") / "demo"
_ROBOTS = "User-agent: *\nDisallow: /private/\n"
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<nav>{menu}</nav><main><h1>{title}</h1><p>{text}</p></main><footer>A model-written illustration</footer>"""


@contextmanager
def served_directory() -> Iterator[list[dict[str, str]]]:
    """Serve the sites, and give the catalog rows that list them."""
    sites = tomllib.loads((DATA / "directory.toml").read_text("utf-8"))
    served = {"/robots.txt": _ROBOTS}
    for name, site in sites.items():
        served |= _pages(name, site)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in served:
                return self.send_error(HTTPStatus.NOT_FOUND)
            body = served[self.path].encode()
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain" if self.path.endswith(".txt") else "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
            return None

        def log_message(self, *_: object) -> None:
            """Keep the terminal for the demo."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield [
                {"url": f"http://127.0.0.1:{server.server_port}/{name}/"}
                | {column: site[column] for column in ("topic", "title", "description")}
                for name, site in sites.items()
            ]
        finally:
            server.shutdown()


def _pages(name: str, site: dict[str, Any]) -> dict[str, str]:
    """Each page's HTML by its path. The first is the home page."""
    texts: dict[str, str] = site.get("pages", {})
    paths = {
        heading: f"/{name}/{heading.lower()}.html" if at else f"/{name}/" for at, heading in enumerate(texts)
    }
    menu = " ".join(f'<a href="{path}">{escape(heading)}</a>' for heading, path in paths.items())
    return {
        paths[heading]: _PAGE.format(
            title=escape(f"{site['title']}: {heading}"), menu=menu, text=escape(text)
        )
        for heading, text in texts.items()
    }
