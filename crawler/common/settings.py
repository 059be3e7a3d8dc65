"""The base of each stage's settings: one frozen dataclass gives the keywords, options and defaults."""

from collections.abc import Iterable
from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from .errors import InputError


def option[T](
    default: T,
    help: str,
    *,
    minimum: float | None = None,
    maximum: float | None = None,
    choices: Iterable[str] = (),
    metavar: str | None = None,
) -> T:
    """Declare a setting. A tuple is an option that may be repeated; None means "not set"."""
    limits = {"minimum": minimum, "maximum": maximum, "choices": tuple(choices)}
    return field(default=default, metadata={"help": help, "metavar": metavar, **limits})


def flag_of(name: str) -> str:
    return ("-" if len(name) == 1 else "--") + name.replace("_", "-")


@dataclass(frozen=True)
class Settings:
    """Checks each field against the limits that `option` gave it. A choice may be typed in any case."""

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Make settings from a caller's keywords, naming any that is unknown."""
        known = [each.name for each in fields(cls)]
        for name in options.keys() - known:
            raise InputError(f"There is no option {name!r}; choose from {', '.join(known)}.")
        return cls(**options)

    @classmethod
    def take(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Remove this class's keywords from `options`, and return them."""
        return {each.name: options.pop(each.name) for each in fields(cls) if each.name in options}

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if isinstance(each.default, tuple):
                items = (value,) if isinstance(value, str) else value or ()
                value = tuple(_checked(each, item) for item in items)
            elif value is not None:
                value = _checked(each, value)
            object.__setattr__(self, each.name, value)


def _checked(setting: Field[Any], value: Any) -> Any:
    flag = flag_of(setting.name)
    minimum, maximum, choices = (setting.metadata[key] for key in ("minimum", "maximum", "choices"))
    if minimum is not None and not value >= minimum:
        raise InputError(f"{flag} must be at least {minimum}, not {value}.")
    if maximum is not None and not value <= maximum:
        raise InputError(f"{flag} must be at most {maximum}, not {value}.")
    if choices and str(value).lower() not in choices:
        raise InputError(f"{flag} cannot be {value!r}; choose from {', '.join(choices)}.")
    return value.lower() if choices else value
