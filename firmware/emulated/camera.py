"""`python -m firmware.emulated.camera FILE`: streams that JPEG, and whatever replaces it, as a camera would.

It ends if the file goes, like an unplugged camera, and is silent while the file is empty, like a hung one.
"""

import contextlib
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    with contextlib.suppress(OSError):
        while True:
            sys.stdout.buffer.write(Path(sys.argv[1]).read_bytes())
            sys.stdout.buffer.flush()
            time.sleep(0.25)
