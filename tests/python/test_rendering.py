"""Rendering: agreement with the program, progress, cancelling, threads and notebooks."""

import _thread
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import keratin
import numpy as np
import pytest

from scenes import front_view, tuft

PROGRAM = Path(sys.executable).with_name("keratin")
ENDLESS = 2**30


def test_python_and_the_program_write_the_same_file(tmp_path):
    scene = keratin.DATA / "scenes" / "fiber.json"
    options = ["--width", "24", "--samples", "4", "--seed", "3"]
    subprocess.run([PROGRAM, "render", scene, "-o", tmp_path / "program.exr", *options], check=True)
    keratin.render(scene, width=24, samples=4, seed=3).write(tmp_path / "python.exr")
    assert (tmp_path / "python.exr").read_bytes() == (tmp_path / "program.exr").read_bytes()


def test_a_scene_finds_its_files_after_the_working_folder_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keratin.Image(np.full((1, 2, 3), 0.25)).write("sky.exr")
    scene = keratin.Scene(
        {"lights": {"sky": {"type": "environment", "radiance": {"file": "sky.exr"}}}}
    )
    monkeypatch.chdir("/")
    assert keratin.render(scene, width=2, samples=1).rgb == pytest.approx(0.25)


def test_another_thread_runs_during_a_render_and_can_interrupt_it():
    scene, is_rendering = tuft(), threading.Event()

    def interrupt():
        is_rendering.wait()
        _thread.interrupt_main()

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        keratin.render(
            scene,
            samples=ENDLESS,
            progress=lambda stage, _: stage == "rendering" and is_rendering.set(),
        )
    assert "keratin" not in [thread.name for thread in threading.enumerate()]
    assert np.array_equal(keratin.render(scene).rgba, keratin.render(tuft()).rgba)


class Enough(Exception):
    pass


def test_a_cancelled_render_resumes_from_its_checkpoint(tmp_path):
    pictures = []

    def refresh(image):
        pictures.append(image)
        if image.samples:
            raise Enough

    with pytest.raises(Enough):
        keratin.render(
            tuft(),
            samples=ENDLESS,
            checkpoint=tmp_path / "c",
            refresh=refresh,
            refresh_interval=0.01,
        )
    resumed = keratin.render(tuft(), samples=ENDLESS, checkpoint=tmp_path / "c", time_limit=0.2)
    assert resumed.stats["samples_resumed"] >= pictures[-1].samples > 0


def test_the_progress_bar_is_drawn_and_erased(capsys):
    keratin.render(tuft(), progress=True)
    drawn = capsys.readouterr().err
    assert "100% building the BVH" in drawn and drawn.endswith(" \r")
    keratin.render(tuft())
    assert capsys.readouterr().err == ""


def test_threads_may_render_and_edit_one_scene_at_once():
    scene = tuft()
    expected = keratin.render(scene).rgba

    def edit_and_render(index):
        scene.set("film.exposure", index)
        return keratin.render(scene).rgba

    with ThreadPoolExecutor(4) as pool:
        assert all(
            np.array_equal(pixels, expected) for pixels in pool.map(edit_and_render, range(12))
        )


def test_a_callback_may_render_the_same_scene():
    scene, inner = tuft(), []
    outer = keratin.render(scene, progress=lambda *_: inner or inner.append(keratin.render(scene)))
    assert np.array_equal(inner[0].rgba, outer.rgba)


def mean_of_tuft(seed):
    return keratin.render(tuft(), seed=seed).rgba.mean()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_render():
    expected = mean_of_tuft(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(mean_of_tuft, (1,)).get(timeout=120) == expected


def test_parts_merge_into_the_whole(tmp_path):
    paths = [tmp_path / f"{index}.exr" for index in (1, 2)]
    for index, path in enumerate(paths, 1):
        keratin.render(tuft(), width=64, part=(index, 2)).write(path)
    assert np.array_equal(keratin.merge(paths).rgba, keratin.render(tuft(), width=64).rgba)


def test_a_sweep_is_written_with_its_contact_sheet_and_then_skipped(tmp_path):
    options = {
        "sweeps": {"materials.fur.eumelanin": np.array([0.1, 4])},
        "contact_sheet": tmp_path / "sheet.png",
    }
    written = keratin.render_files(tuft(), tmp_path / "#.exr", **options)
    assert [path.name for path in written] == ["1.exr", "2.exr", "sheet.png"]
    assert keratin.Image(written[0]).rgb.mean() > 2 * keratin.Image(written[1]).rgb.mean()
    assert keratin.render_files(tuft(), tmp_path / "#.exr", **options) == written[2:]


def test_an_image_shows_itself_as_its_png(tmp_path):
    image = keratin.render(tuft())
    image.write(tmp_path / "bright.png", exposure=2, tone_map="agx")
    image.write(tmp_path / "plain.png")
    assert (
        image._repr_png_()
        == (tmp_path / "plain.png").read_bytes()
        != (tmp_path / "bright.png").read_bytes()
    )


def test_a_scene_describes_itself(tmp_path):
    scene = tuft()
    assert (scene.info()["strands"], scene.to_dict()["film"]["width"]) == (8, 16)
    scene.save(tmp_path / "tuft.json")
    (groom,) = (tmp_path / "assets").iterdir()
    assert groom.name in str(keratin.Scene(tmp_path / "tuft.json").check())
    keratin.convert_groom(groom, tmp_path / "tuft.hair")
    assert keratin.info(tmp_path / "tuft.hair")["points"] == 32
    assert keratin.render(front_view()).rgba.max() == 0
