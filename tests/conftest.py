import os
import shutil

import pytest

from lsq_grader.core.machine import prepare_process

prepare_process()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"]))
    executable = next(found, None)
    if executable is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)
