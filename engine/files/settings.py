"""Settings as Python gives them, in the KEY=VALUE form that `--set` has."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..common.errors import InputError, quoted

Settings = Iterable[str] | Mapping[str, Any]


def as_texts(settings: Settings) -> tuple[str, ...]:
    if isinstance(settings, Mapping):
        return tuple(f"{key}={_value_text(str(key), value)}" for key, value in settings.items())
    texts = (settings,) if isinstance(settings, str) else tuple(settings)
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"{quoted(text)} is not a setting. Write {{'train.rate': 0.1}}.")
    return texts


def _value_text(key: str, value: Any) -> str:
    value = _plain(key.rpartition(".")[2], value)
    if value is None:
        return ""  # it takes the key out
    is_plain_text = isinstance(value, str) and value[:1].isalnum()
    return value if is_plain_text else json.dumps(value, ensure_ascii=False, default=str)


def _plain(key: object, value: Any) -> Any:
    """Without arrays and paths. As in a scenario's dictionary, a bias of None is no bias."""
    if value is None:
        return "none" if key == "bias" else None
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(inner): _plain(inner, item) for inner, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(None, item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
