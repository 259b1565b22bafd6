"""Chapter 2 in a real JupyterLab, on localhost."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

CHAPTER = Path(__file__).parents[2] / "chapters/02_spiral_two_layer_net.ipynb"
OPTIONS = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--allow-root",
    "--expose-app-in-browser",
    # These three keep it off the network.
    "--LabApp.news_url=",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@pytest.fixture
def lab(browser, tmp_path):
    shutil.copy(CHAPTER, tmp_path)
    settings = tmp_path / "settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    folders = [
        "JUPYTER_RUNTIME_DIR",
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTERLAB_WORKSPACES_DIR",
    ]
    environment = os.environ | dict.fromkeys(folders, str(tmp_path / "state"))
    environment["JUPYTERLAB_SETTINGS_DIR"] = str(tmp_path / "settings")
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        try:
            deadline = time.monotonic() + 60
            while not any(tmp_path.glob("state/jpserver-*-open.html")):
                assert time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.2)
            info = json.loads(next(tmp_path.glob("state/jpserver-*.json")).read_text())
            page.route(lambda url: not url.startswith(info["url"]), lambda route: route.abort())
            page.goto(f"{info['url']}lab/tree/{CHAPTER.name}?token={info['token']}", timeout=90_000)
            yield page
        finally:
            page.close()
            server.terminate()


def test_run_all_then_move_the_playground(lab):
    lab.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'",
        timeout=90_000,
    )
    lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(lab.locator(".jp-OutputArea [data-mime-type*='stderr']")).to_have_count(0)
    expect(lab.get_by_text("Not tried yet")).to_have_count(3)
    expect(lab.locator(".cm-line:visible", has_text="def solution")).to_have_count(0)
    expect(lab.locator("details p", has_text="Subtract class 1")).to_be_hidden()

    picture = lab.locator("img.widget-image")
    before = picture.screenshot()
    source = picture.get_attribute("src")
    lab.locator(".widget-slider .noUi-handle").first.press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", source, timeout=30_000)
    assert picture.screenshot() != before

    lab.locator(".slider input").press("End")
    expect(lab.locator(".slider label")).to_have_text("epoch: 300")
