"""Usage: python __main__.py FILE KEYS

Imports a USD file, with the keys of a scene's "import" as JSON, and writes the reply to standard
output. src/import/usd/usd.c runs it, and reads its exit status.
"""

import importlib
import json
import os
import signal
import sys
import types

LACKS_PACKAGES = 3


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Nothing else may write to the reply.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # The package is taken from beside this file, without its __init__.py, which loads the library.
    package = types.ModuleType("keratin")
    package.__path__ = [os.path.dirname(os.path.dirname(os.path.abspath(__file__)))]
    sys.modules["keratin"] = package
    if os.path.basename(sys.path[0]) == "usd":
        del sys.path[0]
    try:
        importlib.import_module("numpy")
        importlib.import_module("pxr.Usd")
    except ImportError as error:
        print(error, file=sys.stderr)
        sys.exit(LACKS_PACKAGES)
    importer = importlib.import_module("keratin.usd.importer")
    importer.run(sys.argv[1], json.loads(sys.argv[2]), output)
    output.flush()
    os._exit(0)  # tearing down a large stage would take seconds


if __name__ == "__main__":
    main()
