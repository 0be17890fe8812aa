"""A position as it is typed: `12`, `end`, or `1:grad_w5` for a calculation inside an update."""

from typing import Any, NamedTuple

import click

from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import END, read_count


class At(NamedTuple):
    number: int
    step: str | None = None


class UpdateNumber(click.ParamType):  # type: ignore[type-arg]
    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            number = END if str(value).lower() == "end" else read_count(value)
        except InputError as error:
            self.fail(str(error), param, ctx)
        return number if number >= 0 else self.fail("It must be 0 or more.", param, ctx)


class Position(click.ParamType):  # type: ignore[type-arg]
    name = "N[:NAME]"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> At:
        if isinstance(value, At):
            return value
        number, _, step = str(value).partition(":")
        return At(UpdateNumber().convert(number, param, ctx), step.strip() or None)
