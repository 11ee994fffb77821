"""Comparing, assessing and fitting, BSDF values, golden tests and the pytest fixture."""

import io
import json
import subprocess
import sys
from pathlib import Path

import keratin
import numpy as np
import pytest

from scenes import tuft

pytest_plugins = ["pytester"]

PROGRAM = Path(sys.executable).with_name("keratin")
KAJIYA_KAY = {"materials": {"fur": {"type": "kajiya_kay", "eumelanin": None}}}


def printed_by_program(*arguments):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True).stdout


def test_compare_has_the_keys_of_the_program(tmp_path):
    images = [keratin.render(tuft(), seed=seed) for seed in (0, 1)]
    paths = [tmp_path / f"{seed}.exr" for seed in (0, 1)]
    for image, path in zip(images, paths, strict=True):
        image.write(path)
    found = keratin.compare(*images, block=2, max_flip=1e-6)
    expected = json.loads(
        printed_by_program("compare", *paths, "--block=2", "--max-flip=1e-6", "--json")
    )
    assert {**found, "title": 0} == {**expected, "title": 0}
    assert not found.passed and "FLIP" in str(found)


def test_compare_measures_arrays():
    grey = np.full((16, 16, 3), 0.25)
    assert keratin.compare(grey, grey + 0.125)["rmse"] == pytest.approx(0.125)


def test_codes_compare_as_their_png_does(tmp_path):
    codes = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    (tmp_path / "shot.ppm").write_bytes(b"P6 16 16 255\n" + codes.tobytes())
    keratin.Image.from_srgb(codes).write(tmp_path / "shot.png", exposure=0)
    reference = keratin.render(tuft())
    flips = [
        keratin.compare(reference, test, tone_map="aces")["flip"]
        for test in (keratin.Image.from_srgb(codes), tmp_path / "shot.png")
    ]
    assert flips[0] == flips[1] > 0


def test_a_lambertian_bsdf_has_its_closed_form():
    bsdf = keratin.BSDF({"type": "openpbr", "base_color": [0.2, 0.4, 0.6], "specular_weight": 0})
    wi = np.random.default_rng(0).normal(size=(3, 2000, 3))
    cosines = wi[..., 2:] / np.linalg.norm(wi, axis=-1, keepdims=True)
    assert bsdf.eval([0, 1, 1], wi) == pytest.approx(
        cosines.clip(0) * [0.2, 0.4, 0.6] / np.pi, abs=1e-6
    )
    reflectance, transmittance = bsdf.albedo([0.5, 1])
    assert (
        reflectance == pytest.approx(np.tile([0.2, 0.4, 0.6], (2, 1)), abs=1e-3)
        and not transmittance.any()
    )


def test_hair_values_are_the_programs(tmp_path):
    tuft().save(path := tmp_path / "tuft.json")
    table = np.genfromtxt(
        io.StringIO(printed_by_program("bsdf", "eval", path, "--count", "50")),
        delimiter=",",
        skip_header=1,
    )
    bsdf = keratin.BSDF(path, "fur")
    arguments = table[:, 0:3], table[:, 3:6], table[:, 6]
    assert bsdf.eval(*arguments) == pytest.approx(table[:, 7:10], rel=1e-3, abs=1e-6)
    assert bsdf.eval_lobes(*arguments)["R"] == pytest.approx(table[:, 10:13], rel=1e-3, abs=1e-6)


def test_a_material_is_plotted_fitted_and_baked(tmp_path):
    bsdf = keratin.BSDF({"type": "hair"})
    assert "brown &amp; shiny" in keratin.BSDF.plot({"brown & shiny": bsdf})
    fitted = bsdf.fit({"type": "kajiya_kay", "exponent": 50}, fixed=["exponent"])
    assert fitted["error_after"] < fitted["error_before"] and fitted["material"]["exponent"] == 50
    assert all(path.stat().st_size for path in bsdf.bake(tmp_path, size=8))


def test_assess_ranks_candidates(tmp_path):
    far, near = keratin.assess(
        tuft(),
        [KAJIYA_KAY],
        materials={"fur": {"type": "hair", "eumelanin": 0.55}},
        cache=tmp_path,
        report=tmp_path / "report",
    )
    assert near["flip"] < far["flip"] / 2 and "error_budget" in far
    assert keratin.compare(far.reference, far.image)["flip"] == pytest.approx(far["flip"], rel=0.05)
    assert (tmp_path / "report" / "index.html").exists()


def test_fit_lowers_the_error_within_its_ranges(tmp_path):
    result = keratin.fit(
        tuft(), KAJIYA_KAY, fixed=["specular"], ranges={"exponent": (10, 20)}, cache=tmp_path
    )
    assert result["error_after"] < result["error_before"] / 2
    assert 10 <= result["candidate"]["materials"]["fur"]["exponent"] <= 20


def test_a_folder_of_goldens_notices_a_change(tmp_path):
    tuft().save(tmp_path / "tuft.json")
    assert keratin.run_golden_tests(tmp_path, update=True)["tests"][0]["verdict"] == "updated"
    assert keratin.run_golden_tests(tmp_path, changes={"render.seed": 5})["passed"]
    result = keratin.run_golden_tests(
        tmp_path,
        changes={"materials.fur.eumelanin": 1},
        junit=tmp_path / "j.xml",
        report=tmp_path / "r",
    )
    assert not result["passed"] and "<failure" in (tmp_path / "j.xml").read_text()


USERS_TESTS = """
import os, keratin, numpy as np
SCENE = {"objects": {"ball": {"type": "sphere"}}, "film": {"width": 16, "height": 16},
         "lights": {"sky": {"type": "environment", "radiance": float(os.environ["SKY"])}}}

def test_render(keratin_golden):
    keratin_golden.check(SCENE, seed=int(os.environ["SEED"]))

def test_screenshot(keratin_golden):
    codes = np.clip(keratin.render(SCENE, seed=9).rgb, 0, 1) ** (1 / 2.2) * 255
    keratin_golden.check_image(keratin.Image.from_srgb(codes.astype(np.uint8)), reference=SCENE)
"""


def test_the_fixture_gates_renders_and_screenshots(pytester, monkeypatch):
    def run(sky, seed, *options):
        monkeypatch.setenv("SKY", str(sky))
        monkeypatch.setenv("SEED", str(seed))
        return pytester.runpytest_subprocess(*options)

    pytester.makepyfile(test_shot=USERS_TESTS)
    run(0.5, 0).stdout.fnmatch_lines(["*test_shot.test_render.exr is missing*--keratin-update*"])
    run(0.5, 0, "--keratin-update").assert_outcomes(passed=2)
    run(0.7, 1).assert_outcomes(failed=2)
    assert len(list(pytester.path.glob("failed/*/index.html"))) == 2
    run(0.5, 1).assert_outcomes(passed=2)
    assert not list(pytester.path.glob("failed/*"))
