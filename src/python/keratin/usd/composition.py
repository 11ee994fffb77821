"""Opening a stage: selecting its variants, and mending or reporting the layers that USD cannot
open.

Nothing is saved. The selections go into the session layer, and mended layers stay in memory.
"""

import codecs
import os
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pxr import Ar, Sdf, Tf, Usd

from .paths import anchor, is_url, outer_file
from .reply import Refusal, Reply

# Layers in these formats need plugins that usd-core lacks.
FOREIGN_LAYERS = (".mtlx", ".abc")

# Selecting a variant, or mending a layer, can bring in further ones, up to this many deep.
MAX_ROUNDS = 32


def describe(error: Exception) -> str:
    """USD's own words for a failure, without the places in its source."""
    remarks = [getattr(each, "commentary", str(each)) for each in error.args]
    return " ".join(remarks[0].split())[:300] if remarks else type(error).__name__


def _check_package(path: str) -> None:
    """USD reads as much of a package as is there, and would take the rest for missing files."""
    if path.lower().endswith(".usdz") and not zipfile.is_zipfile(path):
        raise Refusal(
            f'the package "{os.path.basename(path)}" is cut short, or is not a zip archive'
        )


def _open_layer(path: str) -> Any:
    """USD refuses text that starts with a byte order mark. A layer that is made under the file's
    name is found in place of the file, for as long as it is held."""
    _check_package(outer_file(path))
    try:
        with open(outer_file(path), "rb") as file:
            has_mark = file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        if not has_mark:
            layer = Sdf.Layer.FindOrOpen(path)
        elif not (layer := Sdf.Layer.Find(path)):
            layer = Sdf.Layer.New(Sdf.FileFormat.FindByExtension(Path(path).suffix[1:]), path)
            layer.ImportFromString(Path(path).read_text("utf-8-sig"))
    except (Tf.ErrorException, OSError) as error:
        raise Refusal(f'cannot read "{os.path.basename(path)}" as USD: {describe(error)}') from None
    if not layer:
        raise Refusal(f'cannot read "{os.path.basename(path)}" as USD')
    return layer


def _unopened_layers(usd: Any) -> list[tuple[Any, str]]:
    """For each composition error: the layer that names a file which was not opened, and the name
    that it gives. For any other error, None and its text."""
    found = []
    for error in usd.GetCompositionErrors():
        text = str(error)
        paths = re.findall(r"@(.+?)@", text)
        layer = Sdf.Layer.Find(paths[1]) if text.startswith("Could not") and paths[1:] else None
        found.append((layer, paths[0] if layer else " ".join(text.split())))
    return found


def _mend_layers(usd: Any, held: dict[str, Any]) -> bool:
    """Opens the layers that have a byte order mark, or that are named with Windows' backslashes.
    Any other that exists but was not opened is damaged. Returns whether the stage may have
    changed."""
    count = len(held)
    for owner, name in _unopened_layers(usd):
        path = anchor(owner, name) if owner else ""
        if not path or path.lower().endswith(FOREIGN_LAYERS) or not Ar.GetResolver().Resolve(path):
            continue
        held[f"{owner.identifier}@{name}"] = owner, _open_layer(path)
        for written in owner.GetCompositionAssetDependencies():
            if "\\" in written:
                owner.UpdateCompositionAssetDependency(written, written.replace("\\", "/"))
    return len(held) > count


def _select_variants(usd: Any, choices: dict[str, str], unused: dict[str, set[str]]) -> bool:
    """A key is a set's name, or a prim's path, a colon and that name. `unused` keeps the keys that
    have not been met, with the variants that their sets have. Returns whether the stage has
    changed."""
    edits = []
    for prim in usd.Traverse() if choices else ():
        for name in prim.GetVariantSets().GetNames() if prim.HasVariantSets() else ():
            own, variants = f"{prim.GetPath()}:{name}", prim.GetVariantSet(name)
            key = own if own in choices else name
            if key in unused:
                unused[key].update(variants.GetVariantNames())
            if key in choices and variants.HasAuthoredVariant(choices[key]):
                unused.pop(key, None)
                if variants.GetVariantSelection() != choices[key]:
                    edits.append((prim.GetPath(), name, choices[key]))
    with Sdf.ChangeBlock():
        for path, name, choice in edits:
            Sdf.CreatePrimInLayer(usd.GetSessionLayer(), path).variantSelections[name] = choice
    return bool(edits)


def _report_errors(usd: Any, reply: Reply, depend_on: Callable[[str], None]) -> None:
    """A layer that is missing is left out, as in any USD viewer."""
    for owner, name in _unopened_layers(usd):
        if not owner:
            reply.omit("left out what USD cannot compose", name[:200])
            continue
        depend_on(path := anchor(owner, name))
        if is_url(path):
            reply.omit("left out the layers that are at network addresses", path)
        elif not Ar.GetResolver().Resolve(path):
            reply.omit("left out the layers that are missing", name)
        elif path.lower().endswith(".abc"):
            reply.omit("left out the Alembic layers, which a scene can name as files", name)
        elif not path.lower().endswith(".mtlx"):
            raise Refusal(f'cannot read its layer "{name}"')


def compose(
    path: str, choices: dict[str, str], reply: Reply, depend_on: Callable[[str], None]
) -> Any:
    """Returns the stage, whose edits go into its session layer. `depend_on` gets the files that the
    stage names but has not opened."""
    root, session = _open_layer(path), Sdf.Layer.CreateAnonymous()
    usd = Usd.Stage.Open(root, session)
    held: dict[str, Any] = {}
    unused: dict[str, set[str]] = {key: set() for key in choices}
    for _ in range(MAX_ROUNDS):
        if _select_variants(usd, choices, unused):
            continue
        if not _mend_layers(usd, held):
            break
        del usd  # or its failures would be remembered
        usd = Usd.Stage.Open(root, session)
    for key, names in unused.items():
        if not names:
            raise Refusal(f'no prim has the variant set "{key}"')
        listed = ", ".join(sorted(names))
        raise Refusal(f'the variant set "{key}" has no variant "{choices[key]}"; it has {listed}')
    for file in {outer_file(layer.realPath) for layer in usd.GetUsedLayers()}:
        _check_package(file)
    _report_errors(usd, reply, depend_on)
    usd.SetEditTarget(session)
    return usd
