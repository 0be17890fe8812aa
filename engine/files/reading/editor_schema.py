"""Makes the JSON Schema accept the forms that the loader does, and refuse the numbers that it refuses."""

from collections.abc import Mapping
from typing import Any

Schema = dict[str, Any]

_SIGN = "[-+−–]?"
_DECIMAL = r"([0-9][0-9,_ ]*\.?[0-9]*|[.,][0-9]+)([eE][-+−]?[0-9]+)?"
_TYPED_NUMBER = {"type": "string", "pattern": f"^ *{_SIGN} ?{_DECIMAL}( */ *{_SIGN}{_DECIMAL})? *$"}
_TYPED_BOOLEANS = ["true", "false", "yes", "no", "on", "off"]
_NOT_NEGATIVE = "^ *[^-−– ]"
_POSITIVE = "^[ +0.,]*[1-9]"
_LIMITS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}

NUMBER: Schema = {"anyOf": [{"type": "number"}, _TYPED_NUMBER]}
COUNT: Schema = {"anyOf": [{"type": "integer"}, _TYPED_NUMBER]}


def limits_of(limits: Mapping[str, Any]) -> Schema:
    """Pydantic's limits in the schema's words. Of a number typed as text, only the sign can be checked."""
    schema = {_LIMITS[name]: limit for name, limit in limits.items() if name in _LIMITS}
    if limits.get("gt", -1) >= 0 or limits.get("ge", -1) > 0:
        schema["pattern"] = _POSITIVE
    elif limits.get("ge") == 0:
        schema["pattern"] = _NOT_NEGATIVE
    return schema


def count_or(word: str, lowest: int) -> Schema:
    return {"anyOf": [{"const": word}, COUNT | limits_of({"ge": lowest})]}


def as_people_type(node: Any) -> Any:
    """The schema with keys and choices in any letter case, and keys that have nothing after them."""
    if isinstance(node, list):
        return [as_people_type(item) for item in node]
    if not isinstance(node, dict):
        return node
    # Forms overlap, as a number may be quoted, so `oneOf` would refuse good files.
    schema = {
        "anyOf" if key == "oneOf" else key: as_people_type(value)
        for key, value in node.items()
        if key not in _LIMITS and (key, value) != ("default", None)
    }
    if "enum" in schema or "const" in schema:
        words = schema.pop("enum", None) or [schema.pop("const")]
        schema["anyOf"] = [{"enum": words}, {"type": "string", "pattern": _in_any_case(words)}]
    elif schema.get("type") == "boolean":
        del schema["type"]
        schema["anyOf"] = [{"type": "boolean"}, {"type": "string", "pattern": _in_any_case(_TYPED_BOOLEANS)}]
    elif "properties" in schema:
        _loosen_keys(schema)
    return schema


def _loosen_keys(section: Schema) -> None:
    """The usual spellings stay under `properties`, where editors look for completions."""
    required = section.pop("required", [])
    properties = section["properties"]
    for key in properties.keys() - required:
        described = {name: properties[key].pop(name) for name in ("description",) if name in properties[key]}
        properties[key] = described | {"anyOf": [properties[key], {"type": "null"}]}
    section["patternProperties"] = {_in_any_case([key]): value for key, value in properties.items()}
    if required:
        section["allOf"] = [{"anyOf": [{"required": [key]}, _has_in_any_case(key)]} for key in required]


def _has_in_any_case(key: str) -> Schema:
    return {"not": {"propertyNames": {"not": {"pattern": _in_any_case([key])}}}}


def _in_any_case(words: list[str]) -> str:
    """JSON Schema's patterns have no flag for this."""
    spelled = (
        "".join("[-_ ]" if letter == "_" else f"[{letter}{letter.upper()}]" for letter in word)
        for word in words
    )
    return f"^({'|'.join(spelled)})$"
