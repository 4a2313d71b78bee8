"""Background work: keeping the pages up to date, fitting models, and backing up."""

import contextlib
import importlib
import logging
import threading
from collections.abc import Callable, Iterator

from companion.history.ratings import rating_model
from companion.runtime import Runtime
from companion.storage.errors import DISK_ERRORS, BackupError

_log = logging.getLogger(__name__)

_PAUSE_SECONDS = 0.5
STALLED_SECONDS = 60.0


class Jobs:
    """Repeats each job in a thread. A failure is logged once, and stops no job and no other table."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._ticked_at = runtime.clock()
        self._failing: set[str] = set()

    @property
    def is_ticking(self) -> bool:
        return self._runtime.clock() - self._ticked_at < STALLED_SECONDS

    def tick(self) -> None:
        """Publishes what changes without a request, such as a station gone silent or a full disk."""
        application = self._runtime.application
        application.alerts.look_at_disk(application.database.writes)
        application.photos.end_if_idle()
        works = {f"update table {table.id}": table for table in application.tables.all()}
        for work, table in works.items():
            with self._guarded(work), table.lock.changing():
                application.at(table.id).trainer.tick()
        if self._failing.isdisjoint(works):
            self._ticked_at = self._runtime.clock()

    def fit_models(self) -> None:
        # The start leaves these imports out. They are done here, before a first game begins or ends.
        importlib.import_module("companion.igloo_pop.inputs")
        rating_model()
        for table_id, at in list(self._runtime.application.equipped.items()):
            with self._guarded(f"fit the model of table {table_id}"):
                at.box.springboard.catch_up()
                for calibration in at.box.microphones.all.values():
                    calibration.catch_up()
            with self._guarded(f"score the recordings of table {table_id}"):
                at.dataset.catch_up()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Waits for its threads at the end: one that is inside SciPy as Python exits aborts the process."""
        stop = threading.Event()

        def repeat(job: Callable[[], None]) -> None:
            while not stop.wait(_PAUSE_SECONDS):
                with self._guarded(job.__name__.replace("_", " ")):
                    job()

        jobs = (self.tick, self.fit_models, self._runtime.backups.do_what_is_due)
        threads = [threading.Thread(target=repeat, args=(job,), daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            self._runtime.backups.stop()
            for at in list(self._runtime.application.equipped.values()):
                at.box.microphones.close()
                at.dataset.shake_scorer.close()
            for thread in threads:
                thread.join()

    @contextlib.contextmanager
    def _guarded(self, work: str) -> Iterator[None]:
        try:
            # The pages warn of a failing disk, and a restart would not mend it.
            with contextlib.suppress(BackupError, *DISK_ERRORS):
                yield
            self._failing.discard(work)
        except Exception:  # noqa: BLE001
            if work not in self._failing:
                _log.exception("Could not %s", work)
            self._failing.add(work)
