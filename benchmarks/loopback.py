"""Many sites of real HTML on 127.x addresses, served by nginx.

With `https`, the sites are as on the real web: they have names, are listed as http://, redirect to HTTPS with
a certificate that is verified, and send gzip. The benchmark then restarts in namespaces of its own (Linux's
`unshare`), where loopback is the only network and every program asks our name server.

It needs Debian's nginx-light, postgresql-doc-15 and python3.11-doc, or their like.
"""

import gzip
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import trustme

import crawler
from tests.web import Web as TestWeb

MANUALS = {
    "PostgreSQL": Path("/usr/share/doc/postgresql-doc-15/html"),
    "Python": Path("/usr/share/doc/python3.11/html"),
}

_CONFIG = """
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off; {user}
 pid {folder}/pid; error_log {folder}/errors crit; worker_rlimit_nofile 16000;
events {{ worker_connections 15000; }}
http {{
  log_format site http://$http_host/; access_log {log};
  client_body_temp_path {folder}/t; proxy_temp_path {folder}/t; fastcgi_temp_path {folder}/t;
  uwsgi_temp_path {folder}/t; scgi_temp_path {folder}/t;
  default_type text/html; types {{ text/html html; text/plain txt; }}
  open_file_cache max=5000; keepalive_timeout 30; sendfile on; tcp_nopush on;
  map_hash_max_size 65536; map_hash_bucket_size 256;
  map $server_addr $home {{ default /index.html; {homes} }}
  map $server_addr $manual {{ default {postgresql}; {roots} }}
  server {{ listen {reset}; return 444; }}
  server {{ listen {stall}; location / {{ echo_sleep 25; }} }}
  {redirect}
  server {{
    {listen} root $manual; limit_rate {rate};
    location / {{ {serve} }}
    location = /robots.txt {{ {robots} }}
  }}
}}
"""
_REDIRECT = """server {{
  listen 80 backlog=4096; location / {{ {pause} }} location @moved {{ return 301 https://$host$request_uri; }}
}}"""
_HTTPS = """listen 443 ssl backlog=4096; ssl_protocols TLSv1.2 TLSv1.3; gzip_static on;
  ssl_certificate {folder}/site.pem; ssl_certificate_key {folder}/site.pem;"""
_ROBOTS = '"User-agent: *\\nDisallow: /private/\\n"'


@dataclass(frozen=True)
class Web:
    folder: Path
    ports: dict[str, int]  # by fate
    topics: list[str]  # of the first sites; the rest repeat them
    https: bool

    def url(self, number: int, fate: str = "alive") -> str:
        """A site's URL. Its fate may also be "reset", "stall", or "refused"."""
        if self.https:
            return (
                f"http://{name(number)}/" if fate == "alive" else f"http://{name(number)}:{self.ports[fate]}/"
            )
        return f"http://{address(number)}:{self.ports[fate]}/"

    def knowledge_base(self, name: str, urls: list[str]) -> Path:
        table = self.folder / f"{name}.tsv"
        rows = (f"{self.topics[number % len(self.topics)]}\t{url}\n" for number, url in enumerate(urls))
        table.write_text("topic\turl\n" + "".join(rows))
        crawler.import_catalog(self.folder / name, table)
        return self.folder / name


def address(number: int) -> str:
    return f"127.{100 + number // 62_500}.{number // 250 % 250}.{number % 250 + 1}"


def name(number: int) -> str:
    return f"site{number}.web.test"


def isolate() -> None:
    """Run this benchmark again, in a network of its own whose name server is 127.0.0.1."""
    if os.environ.get("ODPKIT_ISOLATED"):
        return
    with tempfile.NamedTemporaryFile("w") as resolver:
        print("nameserver 127.0.0.1", file=resolver, flush=True)
        script = f'ip link set lo up && mount --bind {resolver.name} /etc/resolv.conf && exec "$@"'
        command = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", script, "-", sys.executable]
        sys.exit(subprocess.call(command + sys.orig_argv[1:], env=os.environ | {"ODPKIT_ISOLATED": "1"}))


def _set_up_https(folder: Path, stack: ExitStack, sites: int) -> None:
    """Start the name server, and have every crawler trust the authority behind the sites' certificate."""
    authority = trustme.CA()
    certificate = authority.create_child_ca().issue_cert("*.web.test")
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    authority.cert_pem.write_to_path(folder / "authority.pem")
    os.environ["SSL_CERT_FILE"] = str(folder / "authority.pem")
    stack.enter_context(TestWeb(dns_port=53)).dns.names = {name(each): address(each) for each in range(sites)}


def _gzipped(manual: Path, folder: Path) -> Path:
    folder.mkdir()
    for page in manual.glob("*.html"):
        (folder / page.name).symlink_to(page)
        (folder / f"{page.name}.gz").write_bytes(gzip.compress(page.read_bytes(), 6))
    return folder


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
def serve(
    *, distinct: int = 2000, latency: float = 0, manuals=("PostgreSQL",), log=False, https: int = 0, rate=0
) -> Iterator[Web]:
    """Each of the first `distinct` sites has another page of a manual as its home page.

    `https` is the number of sites to give names and HTTPS. `rate` limits a response's bytes a second.
    """
    if https:
        isolate()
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
        roots, listen, redirect = MANUALS, f"listen {ports['alive']} backlog=4096;", ""
        if https:
            while sockets:  # in a network of its own, nginx can open its ports itself
                sockets.popitem()[1].close()
            _set_up_https(Path(folder), stack, https)
            roots = {manual: _gzipped(MANUALS[manual], Path(folder, manual)) for manual in manuals}
            pause = f"echo_sleep {latency}; echo_exec @moved;" if latency else "try_files /none @moved;"
            listen, redirect = _HTTPS.format(folder=folder), _REDIRECT.format(pause=pause)
        files = "try_files $uri $home =404;"
        config = _CONFIG.format(
            folder=folder,
            **ports,
            log=f"{folder}/requests site" if log else "off",
            user="user root; master_process off;" if https else "",
            listen=listen,
            rate=rate,
            redirect=redirect,
            postgresql=roots["PostgreSQL"],
            homes="".join(f"{address(n)} /{page.name};\n" for n, (_, page) in enumerate(starts)),
            roots="".join(f"{address(n)} {roots[manual]};\n" for n, (manual, _) in enumerate(starts)),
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
                    raise SystemExit(
                        f"nginx ended with {nginx.returncode}: {Path(folder, 'errors').read_text()}"
                    )
                topics = [f"{manual}/{page.stem.replace('-', '/', 1)}" for manual, page in starts] or [
                    "Sites"
                ]
                yield Web(Path(folder), ports, topics, bool(https))
            finally:
                nginx.terminate()
