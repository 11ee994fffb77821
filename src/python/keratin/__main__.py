"""The `keratin` command, which hands the process over to the program that the package carries."""

import os
import signal
import sys
from typing import NoReturn

from ._library import PACKAGE


def main() -> NoReturn:
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PACKAGE / "bin" / "keratin", ["keratin", *sys.argv[1:]])


if __name__ == "__main__":
    main()
