"""A model on disk: JSON that names its format and version."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

import pydantic

from companion.sensing.errors import SensingError

_DAMAGED = "not a model, or a damaged one; `igloo calibrate` makes one"


class ModelFile(pydantic.BaseModel, frozen=True):
    NEWEST: ClassVar[dict[str, int]]
    """The highest number that this release reads, for each field that is a version."""

    format: str
    version: pydantic.PositiveInt

    def save(self, path: Path) -> None:
        try:
            path.write_text(self.model_dump_json(by_alias=True) + "\n", encoding="utf-8")
        except OSError as error:
            raise SensingError(f"{path}: cannot write the model: {error.strerror}") from error

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_model_file(path)
        try:
            if any(stored.get(field, 1) > newest for field, newest in cls.NEWEST.items()):
                raise SensingError(f"{path}: the model is from a newer version; upgrade, or calibrate again")
            return cls.model_validate(stored)
        except (TypeError, ValueError) as error:
            raise SensingError(f"{path}: {_DAMAGED}") from error


def read_model_file(path: Path) -> dict[str, Any]:
    try:
        return dict(**json.loads(path.read_bytes()))
    except OSError as error:
        raise SensingError(f"{path}: cannot read the model: {error.strerror}") from error
    except (TypeError, ValueError, RecursionError) as error:
        raise SensingError(f"{path}: {_DAMAGED}") from error
