"""Command-line options, made from a stage's settings."""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import wraps
from typing import Any, get_args, get_type_hints

import click
from click.core import ParameterSource

from crawler import Settings, flag_of

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
knowledge_option = click.option(
    "--kb", default="builtin", metavar="KB", help="A knowledge base, builtin (the default) or none."
)
encoder_option = click.option(
    "--encoder", metavar="NAME", help="Add a sentence encoder, from the model hub or a folder."
)
features_option = click.option(
    "--features",
    metavar="SET",
    help="auto (the default), ngrams, paper, words, concepts or a linguistic set.",
)


def options_from(settings: type[Settings], *only: str) -> Callable[[Command], Command]:
    """Give a command one option for each setting, or for those named.

    The command receives just the options that the user typed, so a default has one home, and a
    knowledge base can tell a choice from silence.
    """
    chosen = [each for each in fields(settings) if not only or each.name in only]
    hints = get_type_hints(settings)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_typed_options(**values: Any) -> None:
            source = click.get_current_context().get_parameter_source
            silent = {each.name for each in chosen if source(each.name) is ParameterSource.DEFAULT}
            command(**{name: value for name, value in values.items() if name not in silent})

        decorated: Command = with_typed_options
        for each in reversed(chosen):
            decorated = _option(each, hints[each.name])(decorated)
        return decorated

    return decorate


def _option(setting: Field[Any], hint: Any) -> Callable[[Command], Command]:
    name, about = setting.name.replace("_", "-"), setting.metadata
    kind = next(iter(get_args(hint)), hint)  # of `X | None` and of `tuple[X, ...]`, it is X
    if kind is bool:
        flag = f"--{name}" if setting.default is False else f"--{name}/--no-{name}"
        return click.option(flag, setting.name, is_flag=True, default=setting.default, help=about["help"])
    return click.option(
        flag_of(setting.name),
        setting.name,
        type=click.Choice(about["choices"], case_sensitive=False) if about["choices"] else kind,
        multiple=isinstance(setting.default, tuple),
        default=setting.default,
        show_default=setting.default not in (None, (), ""),
        metavar=about["metavar"],
        help=about["help"],
    )
