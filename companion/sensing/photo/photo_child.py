"""The process in which `photo_queue.py` has photos read. It ends when the server closes its input."""

import contextlib
import faulthandler
import importlib
import io
import os
import pickle
import signal
import sys
from pathlib import Path
from typing import IO

from companion.sensing.photo.photos import BadPhoto, decode_photo

_MOST_SECONDS = 60  # for one photo. Then the process ends, so that the queue moves on


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    with contextlib.suppress(OSError):  # games come first when memory runs out
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    importlib.import_module("companion.sensing.photo.look")  # the slow part of warming up
    with contextlib.suppress(EOFError, BrokenPipeError), answers:
        while True:
            pickle.dump(_answer(sys.stdin.buffer), answers)
            answers.flush()


def _answer(requests: IO[bytes]) -> object:
    function, arguments = pickle.load(requests)
    faulthandler.dump_traceback_later(_MOST_SECONDS, exit=True)  # Windows has no alarm signal
    try:
        return function(decode_photo(_receive(requests)), **arguments)
    except BadPhoto as refusal:
        return refusal
    finally:
        faulthandler.cancel_dump_traceback_later()


def _receive(requests: IO[bytes]) -> bytes:
    file = io.BytesIO()
    while chunk := pickle.load(requests):
        file.write(chunk)
    return file.getvalue()


if __name__ == "__main__":
    main()
