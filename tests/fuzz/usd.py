"""Fuzzes the USD importer: python tests/fuzz/usd.py KERATIN SECONDS

It swaps the words and numbers of a stage and of its MaterialX file, so that most inputs get past
USD's own parser. The importer must reply to each, and the program must then exit with 0 or 2. A
finding is left in the working folder.
"""

import gc
import io
import os
import random
import re
import subprocess
import sys
import time
import types
from pathlib import Path

HERE = Path(__file__).resolve().parent
package = sys.modules["keratin"] = types.ModuleType("keratin")
package.__path__ = [str(HERE.parents[1] / "src/python/keratin")]

from keratin.usd import importer  # noqa: E402

TOKEN = re.compile(r'\[[^][\n]+\]|"[^"\n]*"|</[\w/.:]+>|-?\d+(?:\.\d+)?(?!\w)|[\w:]+')
NUMBERS = "0 -1 1 2 3 17 1e-30 1e30 2147483647 inf nan".split()

# The program takes a hundred times as long as the importer, so it gets only this share of inputs.
PROGRAM_SHARE = 0.03


def mutate(text):
    for _ in range(random.randint(1, 3)):
        tokens = list(TOKEN.finditer(text))
        old = random.choice(tokens)
        alike = [
            t[0]
            for t in tokens
            if t[0][0] == old[0][0] or t[0][0].isalpha() and old[0][0].isalpha()
        ]
        if old[0][0] in '["' and random.random() < 0.5:
            new = re.sub(r"\d+", lambda n: random.choice([n[0]] * 40 + NUMBERS), old[0])
        else:
            new = random.choice(NUMBERS if old[0][-1].isdigit() else [*alike, "[]"])
        text = text[: old.start()] + new + text[old.end() :]
    return text


def main():
    seeds = {name: (HERE / "seeds" / name).read_text() for name in ("stage.usda", "look.mtlx")}
    end, count = time.monotonic() + float(sys.argv[2]), 0
    os.environ["KERATIN_PYTHON"] = sys.executable
    while time.monotonic() < end:
        changed = random.choices(list(seeds), (4, 1))[0]
        for name, text in seeds.items():
            Path(name).unlink(missing_ok=True)
            Path(name).write_text(mutate(text) if name == changed else text)
        gc.collect()  # USD would reuse a layer that is still open
        importer.run("stage.usda", {"purposes": ["render"]}, reply := io.BytesIO())
        if b'"error"' not in reply.getvalue() and random.random() < PROGRAM_SHARE:
            status = subprocess.run([sys.argv[1], "check", "stage.usda"], capture_output=True)
            assert status.returncode in (0, 2), status.stderr
        count += 1
    print(f"{count} inputs")


main()
