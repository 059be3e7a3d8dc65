"""Many sites of real HTML on 127.x addresses, served by nginx.

It needs Debian's nginx-light, postgresql-doc-15 and python3.11-doc, or their like.
"""

import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import crawler

MANUALS = {
    "PostgreSQL": Path("/usr/share/doc/postgresql-doc-15/html"),
    "Python": Path("/usr/share/doc/python3.11/html"),
}

_CONFIG = """
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off; worker_processes 1; pid {folder}/pid; error_log {folder}/errors crit; worker_rlimit_nofile 16000;
events {{ worker_connections 15000; }}
http {{
  log_format site http://$server_addr:$server_port/; access_log {log};
  default_type text/html; types {{ text/html html; text/plain txt; }}
  open_file_cache max=5000; keepalive_timeout 30; sendfile on; tcp_nopush on;
  map_hash_max_size 65536; map_hash_bucket_size 256;
  map $server_addr $home {{ default /index.html; {homes} }}
  map $server_addr $manual {{ default {postgresql}; {roots} }}
  server {{ listen {reset}; return 444; }}
  server {{ listen {stall}; location / {{ echo_sleep 25; }} }}
  server {{
    listen {alive} backlog=4096; root $manual;
    location / {{ {serve} }}
    location = /robots.txt {{ {robots} }}
  }}
}}
"""
_ROBOTS = '"User-agent: *\\nDisallow: /private/\\n"'


@dataclass(frozen=True)
class Web:
    folder: Path
    ports: dict[str, int]  # by fate
    topics: list[str]  # of the first sites; the rest repeat them

    def url(self, number: int, fate: str = "alive") -> str:
        """A site's URL. Its fate may also be "reset", "stall", or "refused"."""
        return f"http://{address(number)}:{self.ports[fate]}/"

    def knowledge_base(self, name: str, urls: list[str]) -> Path:
        table = self.folder / f"{name}.tsv"
        rows = (f"{self.topics[number % len(self.topics)]}\t{url}\n" for number, url in enumerate(urls))
        table.write_text("topic\turl\n" + "".join(rows))
        crawler.import_catalog(self.folder / name, table)
        return self.folder / name


def address(number: int) -> str:
    return f"127.{100 + number // 62_500}.{number // 250 % 250}.{number % 250 + 1}"


def _home_pages(manual: str) -> list[Path]:
    """The pages at a manual's top level that link to several others."""
    pages = sorted(MANUALS[manual].glob("*.html"))
    return [each for each in pages if len(set(re.findall(rb'href="([\w/-]+\.html)', each.read_bytes()))) >= 4]


def loopback_socket() -> socket.socket:
    """One socket for every 127.x address, which no other interface can reach (Linux only)."""
    bound = socket.socket()
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
    bound.bind(("", 0))
    bound.setblocking(False)
    return bound


@contextmanager
def serve(*, distinct: int = 2000, latency: float = 0, manuals=("PostgreSQL",), log=False) -> Iterator[Web]:
    """Each of the first `distinct` sites has another page of a manual as its home page."""
    starts = [(manual, page) for manual in manuals for page in _home_pages(manual)]
    starts = [starts[number * 7919 % len(starts)] for number in range(distinct)]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sockets = {
            fate: stack.enter_context(loopback_socket()) for fate in ("alive", "reset", "stall", "refused")
        }
        ports = {fate: each.getsockname()[1] for fate, each in sockets.items()}
        del sockets["refused"]
        for each in sockets.values():
            each.listen(4096)
        files = "try_files $uri $home =404;"
        config = _CONFIG.format(
            folder=folder,
            **ports,
            log=f"{folder}/requests site" if log else "off",
            postgresql=MANUALS["PostgreSQL"],
            homes="".join(f"{address(n)} /{page.name};\n" for n, (_, page) in enumerate(starts)),
            roots="".join(f"{address(n)} {MANUALS[manual]};\n" for n, (manual, _) in enumerate(starts)),
            serve=f"echo_sleep {latency}; echo_exec @file; }} location @file {{ {files}"
            if latency
            else files,
            robots=f"echo_sleep {latency}; echo {_ROBOTS};" if latency else f"return 200 {_ROBOTS};",
        )
        Path(folder, "nginx.conf").write_text(config)
        command = ["nginx", "-c", f"{folder}/nginx.conf", "-e", f"{folder}/errors"]
        inherited = [each.fileno() for each in sockets.values()]
        environment = {**os.environ, "NGINX": "".join(f"{each};" for each in inherited)}
        with subprocess.Popen(command, pass_fds=inherited, env=environment) as nginx:
            try:
                while nginx.poll() is None and not Path(folder, "pid").exists():
                    time.sleep(0.05)
                if nginx.returncode is not None:
                    raise SystemExit(Path(folder, "errors").read_text())
                topics = [f"{name}/{page.stem.replace('-', '/', 1)}" for name, page in starts]
                yield Web(Path(folder), ports, topics)
            finally:
                nginx.terminate()
