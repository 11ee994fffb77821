"""A wrong argument raises an error that names it, and nothing crashes the process."""

import contextlib
import inspect
import pickle
import warnings
from pathlib import Path

import keratin
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from scenes import SQUARE, comb, front_view, tuft


def with_nan(values, index):
    values = np.array(values, float)
    values[index] = np.nan
    return values


STRANDS = {"name": "a", "points": comb()}
MESH = {"name": "a", "positions": SQUARE, "faces": [[0, 1, 2]]}


@pytest.mark.parametrize(
    "method, arguments, message",
    [
        (
            "add_strands",
            STRANDS | {"points": comb()[..., :2]},
            r"points must have the shape \(strands, points, 3\), not \(8, 4, 2\)",
        ),
        ("add_strands", STRANDS | {"points": comb()[0]}, "points has the shape .*; give counts"),
        (
            "add_strands",
            STRANDS | {"points": with_nan(comb(), (5, 2, 1))},
            r"points\[5, 2, 1\] is nan",
        ),
        ("add_strands", STRANDS | {"points": "hair.abc"}, "points must hold numbers"),
        ("add_strands", STRANDS | {"points": [[[0, 0, 0]], []]}, "points is not an array"),
        (
            "add_strands",
            STRANDS | {"points": comb()[0], "counts": [2, 3]},
            "counts add up to 5, but there are 4",
        ),
        ("add_strands", STRANDS | {"points": comb()[0], "counts": [6, -2]}, r"counts\[0\] is 6"),
        ("add_strands", STRANDS | {"points": comb()[0], "counts": [1, 3]}, r"counts\[0\] is 1"),
        (
            "add_strands",
            STRANDS | {"width": np.ones(7)},
            r"width must have the shape \(8, 4\) or \(8,\)",
        ),
        ("add_strands", STRANDS | {"width": float("nan")}, "width"),
        ("add_strands", STRANDS | {"width": -1}, "width"),
        ("add_strands", STRANDS | {"radius": 1}, "diameter as width"),
        ("add_strands", STRANDS | {"colors": np.full((8, 3), 204.0)}, r"colors\[0, 0\].*uint8"),
        ("add_mesh", MESH | {"colors": [[204, 51, 25]] * 4}, r"colors\[0, 0\].*uint8"),
        ("add_strands", STRANDS | {"root_uvs": np.ones((8, 3))}, "root_uvs must have the shape"),
        ("add_strands", STRANDS | {"basis": "nurbs"}, "basis must be one of"),
        ("add_strands", STRANDS | {"name": "a\0b"}, "name holds a null"),
        ("add_mesh", MESH | {"faces": [[0, 1, 4]]}, r"faces\[0, 2\] is 4, but it must be 0 to 3"),
        ("add_mesh", MESH | {"faces": [[0, 1, -1]]}, r"faces\[0, 2\] is -1"),
        ("add_mesh", MESH | {"faces": [[0, 1, 2**32 + 2]]}, r"faces\[0, 2\] is 4294967298"),
        ("add_mesh", MESH | {"faces": [[0.0, 1, 2]]}, "faces must hold integers"),
        ("add_mesh", MESH | {"positions": SQUARE.astype(float) * 1e300}, r"positions\[0, 0\]"),
        ("add_mesh", MESH | {"uvs": np.ones((3, 2))}, r"uvs must have the shape \(4, 2\)"),
        (
            "add_mesh",
            MESH | {"material_names": ["m"], "material_indices": [1]},
            r"material_indices\[0\] is 1",
        ),
        ("set_texture", {"path": "a", "pixels": np.ones((2, 2, 5))}, "pixels must have the shape"),
        ("set_texture", {"path": "a", "pixels": np.ones((2, 2, 3), np.uint8)}, "from_srgb"),
        ("set", {"path": "film.width", "value": object()}, "film.width cannot be written as JSON"),
    ],
)
def test_a_mistake_names_its_argument_and_changes_nothing(method, arguments, message):
    scene = front_view()
    before = scene.to_dict()
    with pytest.raises(keratin.InputError, match=message):
        getattr(scene, method)(**arguments)
    assert scene.to_dict() == before


@pytest.mark.parametrize(
    "options",
    [
        {"samples": 2**32 + 1},
        {"samples": 1.5},
        {"threads": -1},
        {"seed": "7"},
        {"part": (3, 2)},
        {"time_limit": float("nan")},
        {"progress": "yes"},
    ],
)
def test_a_bad_option_of_a_render_is_named(options):
    with pytest.raises(keratin.Error, match=next(iter(options))):
        keratin.render(front_view(), **options)


def test_an_error_has_its_file_place_and_cause(tmp_path):
    (path := tmp_path / "shot.json").write_text('{\n "film": {"widht": 3}}')
    with pytest.raises(keratin.Error) as caught:
        keratin.render(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (Path(error.file), error.line, error.place) == (path, 2, "film.widht")
    assert 'did you mean "width"' in error.cause


def test_an_error_in_a_dict_names_no_file():
    with pytest.raises(ValueError, match=r"^film\.width: "):
        keratin.render({"film": {"width": -1}})


def test_an_array_is_refused_as_a_flag_or_as_a_list_of_files():
    with pytest.raises(keratin.Error, match="force must be True or False"):
        keratin.render_files(tuft(), "a.exr", force=np.zeros(2, bool))
    with pytest.raises(keratin.Error, match="outputs must be a path"):
        keratin.render_files(tuft(), outputs=np.array(False))


def test_a_warning_is_a_python_warning_at_the_callers_line():
    scene = tuft()
    scene.set("materials.spare", {"type": "hair"})
    with pytest.warns(
        keratin.KeratinWarning, match='^no object uses the material "spare"'
    ) as caught:
        keratin.render(scene)
    assert caught[0].filename == __file__


SHAPES = arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
SCALARS = (
    st.none()
    | st.booleans()
    | st.integers(-3, 9)
    | st.sampled_from([2**31, -(2**70), 10**400])
    | st.floats()
)
SCALARS |= st.text(st.characters(exclude_characters="/", exclude_categories=()), max_size=4)
ANYTHING = st.recursive(
    SCALARS
    | arrays.arrays(arrays.scalar_dtypes(), SHAPES)
    | st.sampled_from([object(), len, b"\xff"]),
    lambda inner: st.lists(inner, max_size=3)
    | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=6,
)


def calls():
    """Public functions, each with arguments that are valid."""
    scene, image, bsdf = tuft(), keratin.Image(np.ones((8, 8, 3))), keratin.BSDF({"type": "hair"})
    return [
        (keratin.Scene, {}),
        (scene.set, {"path": "objects.tuft.width", "value": 1}),
        (scene.add_strands, STRANDS),
        (scene.add_mesh, MESH),
        (scene.set_texture, {"path": "materials.fur.eumelanin", "pixels": np.ones((2, 2))}),
        (scene.set_resolution, {"width": 4}),
        (scene.load_plugin, {"path": "none.so"}),
        (scene.save, {"path": "saved.json"}),
        (keratin.Renderer().render, {"scene": scene, "samples": 1, "progress": False}),
        (
            keratin.render_files,
            {"scene": scene, "outputs": "#.exr", "samples": 1, "progress": False},
        ),
        (keratin.Image, {"source": np.ones((2, 2))}),
        (keratin.Image.from_srgb, {"pixels": np.ones((2, 2, 3), np.uint8)}),
        (image.write, {"path": "image.exr"}),
        (image.layer, {"name": "depth"}),
        (keratin.merge, {"paths": ["image.exr"]}),
        (keratin.compare, {"reference": image, "test": image}),
        (keratin.check_golden, {"scene": scene, "golden": image, "progress": False}),
        (keratin.run_golden_tests, {"path": "nowhere", "progress": False}),
        (keratin.assess, {"scene": scene, "candidates": [{"nonsense": 1}], "progress": False}),
        (keratin.fit, {"scene": scene, "candidate": {"nonsense": 1}, "progress": False}),
        (keratin.BSDF, {"material": {"type": "hair"}}),
        (bsdf.eval, {"wo": [0, 0, 1], "wi": [[0, 1, 1]]}),
        (bsdf.albedo, {"cosines": []}),
        (bsdf.plot, {"bsdfs": {}}),
        (bsdf.fit, {"material": {}}),
        (keratin.info, {"path": "none"}),
        (keratin.convert_groom, {"source": "none.hair", "output": "out.ply"}),
    ]


@settings(
    max_examples=1500,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(data=st.data())
def test_any_argument_works_or_raises_a_keratin_error(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    function, valid = (listed := calls())[data.draw(st.integers(0, len(listed) - 1))]
    parameters = inspect.signature(function).parameters.values()
    name = data.draw(st.sampled_from([p.name for p in parameters if p.kind != p.VAR_KEYWORD]))
    with warnings.catch_warnings(), contextlib.suppress(keratin.Error):
        warnings.simplefilter("ignore", keratin.KeratinWarning)
        function(**valid | {name: data.draw(ANYTHING)})
