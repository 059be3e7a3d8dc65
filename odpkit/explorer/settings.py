"""The options of `odpkit serve`."""

from dataclasses import dataclass

from crawler import Settings, option


@dataclass(frozen=True)
class ServeSettings(Settings):
    port: int = option(8642, "The port to listen on; 0 for any free one.", minimum=0, maximum=65535)
    host: str = option("127.0.0.1", "The address to listen on. Whoever can reach it can read everything.")
    model: str | None = option(None, "Serve this model's labels for a text.", metavar="MODEL")
    open: bool = option(False, "Open the page in a browser.")
