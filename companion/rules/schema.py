"""Strict reading of JSON into typed values."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json

from companion.rules.refusals import Malformed

Json = dict[str, Any]


class Strict(BaseModel):
    """A model that refuses coercion (`true` is not a seat) and unknown, perhaps misspelt, fields."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


_Model = TypeVar("_Model", bound=Strict)
_CODES = {"missing": "missing-field", "extra_forbidden": "unknown-field"}


def read_object(text: str | bytes) -> Json:
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Malformed("not-json", problem=str(error).replace("line 1 ", "")) from None
    if not isinstance(value, dict):
        raise Malformed("not-an-object")
    return value


def parse(model: type[_Model], raw: Mapping[str, Any]) -> _Model:
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(str(part) for part in first["loc"])[:80]
        raise Malformed(_CODES.get(first["type"], "bad-field"), field=field, problem=first["msg"]) from None


def parse_event(types: Mapping[str, type[_Model]], raw: Json) -> _Model:
    """Read an event as the model that its `type` names."""
    if "type" not in raw:
        raise Malformed("missing-field", field="type")
    kind = raw["type"]
    if not isinstance(kind, str) or kind not in types:
        raise Malformed("unknown-event", type=str(kind)[:40], known=list(types))
    return parse(types[kind], raw)
