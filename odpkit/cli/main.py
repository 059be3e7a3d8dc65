"""The entry point: finds the command, and turns a user's mistake into one line."""

import logging
import os
import sqlite3
from importlib import import_module
from typing import Any

import click

from crawler import OdpkitError

from .output import printable, set_up_streams

COMMANDS = {
    "demo": "demo",
    "download": "download",
    "import": "importing",
    "crawl": "crawl",
    "index": "index",
    "status": "status",
    "export": "export",
    "pack": "pack",
    "categorize": "categorize",
    "concepts": "concepts",
    "relate": "relate",
    "features": "features",
    "evaluate": "evaluate",
    "train": "train",
    "predict": "predict",
    "experiment": "experiment",
    "serve": "serve",
}


class Odpkit(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".{COMMANDS[cmd_name]}", __package__).command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            raise click.ClickException(f"{error.format_message()} See `{command} --help`.") from error
        except OSError as error:
            cause = ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))
            raise click.ClickException(
                f"{printable(cause)}; check the path, its permissions and the free disk."
            ) from error
        except (OdpkitError, sqlite3.Error) as error:
            raise click.ClickException(printable(error)) from error


@click.group(cls=Odpkit, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="odpkit")
def main() -> None:
    """Turn a directory of the web into knowledge that a text classifier can use."""
    os.environ.setdefault(
        "OPENBLAS_THREAD_TIMEOUT", "4"
    )  # or its idle threads spin on the cores that we need
    set_up_streams()
    for package in ("crawler", "indexer", "classify", "odpkit"):
        logging.getLogger(package).setLevel(logging.INFO)
