"""The TLS settings: what a browser accepts, verified against the system's root certificates."""

import ssl
import sys
from functools import cache
from pathlib import Path

from ..outcomes import OwnTroubleError

# Python's defaults, and the older suites that browsers still offer.
_CIPHERS = (
    "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:kRSA+AESGCM:AES128-SHA:AES256-SHA:!aNULL"
)
_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


@cache
def tls_context(every_curve: bool = True) -> ssl.SSLContext:
    """Without `every_curve` it offers only P-256, which nearly all servers take, for a third of the CPU."""
    context = _with_roots()
    if not every_curve:
        context.set_ecdh_curve("prime256v1")
    context.set_ciphers(_CIPHERS)
    context.options |= ssl.OP_LEGACY_SERVER_CONNECT | ssl.OP_NO_TICKET  # servers that predate RFC 5746
    return context


def _with_roots() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    folder = ssl.get_default_verify_paths().capath
    if context.cert_store_stats()["x509"] or (folder and any(Path(folder).glob("*.0"))):
        return context
    # This Python has no roots of its own. On Linux, truststore would read the bundle for every connection.
    if sys.platform == "darwin":
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for bundle in filter(Path.is_file, map(Path, _SYSTEM_BUNDLES)):
        context.load_verify_locations(bundle)
        return context
    raise OwnTroubleError("this machine has no root certificates (install ca-certificates)")
