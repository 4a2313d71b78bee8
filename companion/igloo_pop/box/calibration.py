"""Keeps a box's model in step with its takes. NumPy is loaded only once there are takes."""

import contextlib
import dataclasses
import hashlib
import logging
import threading
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from companion.igloo_pop.box.takes import TakeId, Takes, import_name
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.schema import Json
from companion.sensing.shake.errors import BeadsError, CountsMissing
from companion.words.language import retell, sentence, tn, together

if TYPE_CHECKING:
    from companion.sensing.shake.features import Measurement
    from companion.sensing.shake.model import Model

_log = logging.getLogger(__name__)

LEAST_TAKES = 3


class Calibration:
    def __init__(self, folder: Path) -> None:
        self.takes = Takes(folder / "calibration")
        self.model: Model | None = None
        self.problem: BeadsError | None = None
        self._folder = folder
        self._fitted_to: frozenset[TakeId] = frozenset()
        self._measurements: dict[TakeId, Measurement] = {}
        self._fitting = threading.Lock()
        self._closed = False
        self._load(self.takes.all)

    @property
    def is_behind(self) -> bool:
        return self._fitted_to != self.takes.all

    def import_folder(self, folder: Path) -> int:
        """Copy in `folder/<count>/*`, and return how many takes were new."""
        from companion.sensing.shake.recording import find_takes, read_recording

        found = find_takes(folder)
        if not found:
            raise BeadsError(f"{folder}: there are no recordings in folders named 2 to 13")
        before = len(self.takes.all)
        for count, path in found:
            recording = read_recording(path)
            take = TakeId(count, import_name(path))
            if take not in self.takes.all:
                self.takes.add(take, recording)
        return len(self.takes.all) - before

    def catch_up(self) -> None:
        """Fits the model to the takes. This is slow, so hold no table's lock."""
        with self._fitting:
            takes = self.takes.all
            if takes == self._fitted_to:
                return
            per_count = Counter(take.count for take in takes)
            try:
                if few := ", ".join(str(count) for count in COUNTS if per_count[count] < LEAST_TAKES):
                    raise BeadsError(
                        sentence(
                            "Each igloo needs {least} shakes. Still short: {igloos}.",
                            least=LEAST_TAKES,
                            igloos=few,
                        )
                    )
                self.model, self.problem = self._fit(takes), None
            except BeadsError as error:
                self.model, self.problem = None, error.with_traceback(None)
            finally:
                self._fitted_to = takes

    def close(self) -> None:
        """Cut short a fit that is under way."""
        self._closed = True

    def view(self) -> Json:
        model = self.model
        return {
            "takes": {count: len(self.takes.of(count)) for count in COUNTS},
            "least": LEAST_TAKES,
            "fitting": self.is_behind,
            "problem": self.problem and _explain(self.problem),
            "report": model
            and {
                "sensors": sorted(model.sensors),
                "exact": float(model.report.exact),
                "within_one": float(model.report.within_one),
                "confusion": model.report.confusion,
                "doubtful": [
                    {
                        "name": d.name,
                        "count": d.count,
                        "sounds_like": d.sounds_like,
                        "message": retell(d.message),
                    }
                    for d in model.report.doubtful
                    if TakeId(d.count, d.name) in self.takes.all
                ],
                "misfilled": model.report.misfilled and list(map(dataclasses.asdict, model.report.misfilled)),
            },
        }

    def _cache(self, takes: frozenset[TakeId]) -> Path:
        return self._folder / f"model-{hashlib.sha256(repr(sorted(takes)).encode()).hexdigest()[:16]}.json"

    def _load(self, takes: frozenset[TakeId]) -> None:
        """Before the server answers, since a station may be waiting with a shake from before the restart."""
        if self._cache(takes).exists():
            from companion.sensing.shake.model import Model

            with contextlib.suppress(BeadsError):
                self.model = Model.load(self._cache(takes))
                # An early release's model may have unchecked igloos, or may have learnt from a wrong one.
                # Such a model goes on counting while its successor is fitted.
                if self.model.report.misfilled == []:
                    self._fitted_to = takes

    def _fit(self, takes: frozenset[TakeId]) -> "Model":
        from companion.sensing.shake.model import fit
        from companion.sensing.shake.review import Take

        self._measure(takes)
        model = fit([Take(take.name, take.count, measured) for take, measured in self._measurements.items()])
        with contextlib.suppress(OSError, BeadsError):  # a full disk costs only the time to fit again
            for stale in self._folder.glob("model-*.json"):
                stale.unlink()
            model.save(self._cache(takes))
        return model

    def _measure(self, takes: frozenset[TakeId]) -> None:
        from companion.sensing.shake.features import measure
        from companion.sensing.shake.recording import read_recording

        measured = {}
        for take in sorted(takes):
            if self._closed:
                raise BeadsError(sentence("The server is stopping."))
            try:
                for path in self.takes.files(take)[:1]:
                    measured[take] = self._measurements.get(take) or measure(read_recording(path))
            except BeadsError as error:
                _log.warning("Leaving out a take: %s", error)
        self._measurements = measured


def _explain(problem: BeadsError) -> str:
    if not isinstance(problem, CountsMissing):
        return retell(problem.args[0])
    return tn(
        "Igloo {igloos} has no usable shake. Tap it below to give it more.",
        "Igloos {igloos} have no usable shake. Tap them below to give them more.",
        len(problem.counts),
        igloos=together([str(count) for count in problem.counts]),
    )
