"""Reads the server's photos one at a time, in a child process.

The child's memory all comes back when it ends, and a photo that kills it takes no game along.
"""

import contextlib
import faulthandler
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar, cast

from companion.clock import Clock
from companion.sensing.photo import BadPhoto
from companion.sensing.photo.findings import Numbers, Photo, Point
from companion.sentence import sentence

if TYPE_CHECKING:
    from companion.sensing.photo.decoding import Picture

PLACES = 4  # the photo that is being read, and those that wait
IDLE_SECONDS = 300.0
_MOST_SECONDS = 60  # for one photo. Then the child ends, so that the queue moves on
_CHUNK_BYTES = 64_000
_CHILD_ENVIRONMENT = {
    "MALLOC_MMAP_THRESHOLD_": "1000000",  # or glibc keeps the memory of freed pictures
    "OPENBLAS_NUM_THREADS": "1",  # each thread reserves a large buffer
}

Result = TypeVar("Result")


class TooManyPhotos(Exception):
    """Every place in the queue is taken."""


class PhotoQueue:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._places = threading.Semaphore(PLACES)
        self._turn = threading.Lock()  # covers the two below
        self._child: subprocess.Popen[bytes] | None = None
        self._used_at = clock()

    def read(
        self, data: bytes | IO[bytes], function: Callable[..., Result], /, **arguments: object
    ) -> Result:
        """Returns `function(picture, **arguments)`, or raises `BadPhoto` or `TooManyPhotos`.

        A file is read only in its turn, and in pieces, so that waiting photos take no memory. The function
        and its result are pickled, so this process imports their modules: see `read_picture`.
        """
        if not self._places.acquire(blocking=False):
            raise TooManyPhotos
        try:
            with self._turn:
                answer = self._ask(io.BytesIO(data) if isinstance(data, bytes) else data, function, arguments)
        finally:
            self._places.release()
        if isinstance(answer, BadPhoto):
            raise answer
        return cast(Result, answer)

    def warm_up(self) -> None:
        """Has the child load its libraries while a photo is being taken. Returns at once."""
        self._unless_reading(self._start)

    def end_if_idle(self) -> None:
        if self._clock() - self._used_at >= IDLE_SECONDS:
            self._unless_reading(self._end)

    def close(self) -> None:
        with self._turn:
            self._end()

    def _unless_reading(self, work: Callable[[], object]) -> None:
        if self._turn.acquire(blocking=False):
            try:
                work()
            finally:
                self._turn.release()

    def _ask(self, file: IO[bytes], function: Callable[..., object], arguments: dict[str, Any]) -> object:
        try:
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(self._end)  # it may be left with half a photo
                child = self._start()
                assert child.stdin
                assert child.stdout
                pickle.dump((function, arguments), child.stdin)
                while chunk := file.read(_CHUNK_BYTES):
                    pickle.dump(chunk, child.stdin)
                pickle.dump(b"", child.stdin)
                child.stdin.flush()
                answer = pickle.load(child.stdout)
                on_failure.pop_all()
        except (OSError, EOFError, pickle.UnpicklingError):
            return BadPhoto(
                sentence(
                    "Reading the photo stopped, perhaps for lack of memory. Try again, or send a smaller one."
                )
            )
        self._used_at = self._clock()
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        self._used_at = self._clock()
        if self._child is None or self._child.poll() is not None:
            self._end()
            # Not multiprocessing, which would start a second process to track this one.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _CHILD_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        return self._child

    def _end(self) -> None:
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(OSError), child:  # a broken pipe, which Windows calls EINVAL
                child.kill()


def read_picture(
    picture: "Picture", pointed: tuple[Point, ...] = (), deck: Sequence[Numbers] = (), **hints: Any
) -> Photo:
    """Pass this to `PhotoQueue.read`. The late imports and plain result keep OpenCV out of the server."""
    from companion.sensing.photo.decoding import small_jpeg, whole_jpeg
    from companion.sensing.photo.digits import with_guesses
    from companion.sensing.photo.reader import read_table

    height, width = (side / max(picture.shape) for side in picture.shape[:2])
    findings = with_guesses(read_table(picture, pointed=pointed, **hints), deck)
    return Photo(findings, small_jpeg(picture), (width, height), whole_jpeg(picture), pointed)


def _serve_photos() -> None:
    """Runs in the child process, until the server closes its input."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    with contextlib.suppress(OSError):  # games come first when memory runs out
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    from companion.sensing.photo.decoding import decode_photo
    from companion.sensing.photo.reader import warm_up

    warm_up()
    with contextlib.suppress(EOFError, BrokenPipeError), answers:
        while True:
            function, arguments = pickle.load(requests)
            faulthandler.dump_traceback_later(_MOST_SECONDS, exit=True)  # Windows has no alarm signal
            try:
                pickle.dump(function(decode_photo(_receive(requests)), **arguments), answers)
            except BadPhoto as refusal:
                pickle.dump(refusal, answers)
            faulthandler.cancel_dump_traceback_later()
            answers.flush()


def _receive(requests: IO[bytes]) -> bytes:
    file = io.BytesIO()
    while chunk := pickle.load(requests):
        file.write(chunk)
    return file.getvalue()


if __name__ == "__main__":
    _serve_photos()
