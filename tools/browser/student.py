"""A simulated student at one of the site's pages in `browser/`."""

from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page

_NOTEBOOK = "document.querySelector('iframe').contentWindow.jupyterapp.shell.currentWidget"
_EXECUTE = """async code => {
  const request = context.sessionContext.session.kernel.requestExecute({ code });
  let printed = "";
  request.onIOPub = ({ content }) => void (printed += content.text ?? "");
  const { ename, evalue } = (await request.done).content;
  return ename ? `${printed}ERROR ${ename}: ${evalue}` : printed;
}"""


class Student:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.jupyter = page.frame_locator("iframe")

    def wait_for_notebook(self) -> None:
        self.page.wait_for_selector("#actions:enabled")

    def wait_for_python(self) -> None:
        self.page.get_by_text("Python is ready").wait_for()

    def wait_until_saved(self) -> None:
        self.page.wait_for_function(f"!{_NOTEBOOK}.context.model.dirty", polling=100)

    def cells(self) -> list[dict[str, Any]]:
        return self.page.evaluate(f"{_NOTEBOOK}.context.model.toJSON().cells")

    def cell(self, cell_id: str) -> Locator:
        ids = self.page.evaluate(f"[...{_NOTEBOOK}.context.model.cells].map(cell => cell.id)")
        return self.jupyter.locator(".jp-Notebook .jp-Cell").nth(ids.index(cell_id))

    def write(self, cell_id: str, source: str) -> None:
        self._click_into(cell_id)
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)

    def run(self, *cell_ids: str) -> str:
        """Press Shift+Enter in each cell, and return what the last one shows."""
        for cell_id in cell_ids:
            cell = self._click_into(cell_id)
            before = cell.locator(".jp-InputPrompt").inner_text()
            self.page.keyboard.press("Shift+Enter")
            prompt = cell.locator(".jp-InputPrompt").filter(has_not_text=before)
            prompt.filter(has_not_text="*").filter(has_not_text="[ ]").wait_for()
        return cell.locator(".jp-Cell-outputArea").inner_text()

    def run_all(self) -> list[dict[str, Any]]:
        app = "document.querySelector('iframe').contentWindow.jupyterapp"
        self.page.evaluate(f"{app}.commands.execute('notebook:run-all-cells').then(() => null)")
        return self.cells()

    def execute(self, code: str) -> str:
        """Run code in the kernel without a cell. Return what it prints, and any error."""
        return self.page.evaluate(_EXECUTE, code)

    def download(self, folder: Path) -> Path:
        with self.page.expect_download() as event:
            self.page.get_by_role("button", name="Download").click()
        event.value.save_as(path := folder / event.value.suggested_filename)
        return path

    def bring_back(self, path: Path) -> str:
        """Return the page's answer."""
        with self.page.expect_file_chooser() as event:
            self.page.get_by_role("button", name="Bring back a file").click()
        event.value.set_files(path)
        return self.page.locator("#message", has_text=path.name).inner_text()

    def _click_into(self, cell_id: str) -> Locator:
        cell = self.cell(cell_id)
        cell.scroll_into_view_if_needed()
        cell.locator(".cm-line").first.click()
        return cell
