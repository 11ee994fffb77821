"""The binding agrees with the C headers, and the wheel needs nothing from the system."""

import ctypes
import re
import subprocess
from pathlib import Path

import keratin
from keratin import _library, _structs

INCLUDE = keratin.DATA / "include"
HEADERS = sorted(INCLUDE.glob("keratin/*.h"))


def test_each_struct_has_the_layout_of_its_header(tmp_path):
    checks = []
    for name, struct in vars(_structs).items():
        if name.startswith("kr_"):
            checks.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            for field, _ in struct._fields_:
                layout = getattr(struct, field)
                checks.append(f"offsetof({name}, {field}) == {layout.offset}")
                checks.append(f"sizeof((({name} *)0)->{field}) == {layout.size}")
    lines = [f'#include "{path}"' for path in HEADERS] + [
        f'_Static_assert({c}, "{c}");' for c in checks
    ]
    (tmp_path / "check.c").write_text("\n".join(lines))
    run = subprocess.run(
        ["cc", "-fsyntax-only", "-I", INCLUDE, tmp_path / "check.c"], capture_output=True, text=True
    )
    assert len(checks) > 100 and run.returncode == 0, run.stderr


def letter_for(declaration):
    if re.fullmatch(r"const char \*\w*", declaration):
        return "t"
    if re.search(r"[*\[]", declaration):
        return "p"
    return {"size_t": "z", "double": "d", "bool": "b", "void": "v"}.get(declaration.split()[0], "i")


def test_each_prototype_is_that_of_its_header():
    text = " ".join(" ".join(path.read_text() for path in HEADERS).split())
    for name, signature in zip(_library.PROTOTYPES[::2], _library.PROTOTYPES[1::2], strict=True):
        result, parameters = re.search(rf"KR_API ([\w *]+?)kr_{name}\((.*?)\);", text).groups()
        letters = "".join(letter_for(each) for each in parameters.split(", ") if each != "void")
        assert signature == f"{letter_for(result.strip())}:{letters}", name


def test_the_wheel_needs_only_the_libraries_that_manylinux_promises():
    package = Path(keratin.__file__).parent
    files = [
        package / "bin/keratin",
        package / "lib/libkeratin.so.0",
        *package.glob("lib/keratin/*.so"),
    ]
    listing = subprocess.run(["ldd", *files], capture_output=True, text=True, check=True).stdout
    outside = {
        name
        for name, path in re.findall(r"(\w\S*?)\.so\S* => (\S+)", listing)
        if not path.startswith(str(package))
    }
    assert outside <= {
        "libc",
        "libm",
        "libdl",
        "libpthread",
        "libz",
        "libexpat",
        "libstdc++",
        "libgcc_s",
    }
    assert (package / "share/keratin/licenses/OpenImageIO.txt").exists()
