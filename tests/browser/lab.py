"""Drives a real JupyterLab or Voila in Chromium.

with Lab(folder) as lab:
    notebook = lab.open(["import nbtrain as nt; nt.workbench()"])
    notebook.run(0)
    notebook.click("Train")
"""

import contextlib
import itertools
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

PANEL = "window.jupyterapp.shell.currentWidget"
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},  # follows each page's colour scheme
    "docmanager-extension/plugin": {"autosave": False},
}
FOLDERS = (
    "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR",
    "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME",
)  # fmt: skip


def find_chromium():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def _failure(traceback):
    return RuntimeError(re.sub(r"\x1b\[[\d;]*m", "", "\n".join(traceback))[-3000:])


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        with playwright.chromium.launch(executable_path=find_chromium(), args=flags) as browser:
            yield browser


class Lab(contextlib.ExitStack):
    """A private server on localhost, serving `folder`. Without a `browser` it starts its own."""

    def __init__(self, folder, *, voila=False, browser=None, env=None, python=sys.executable):
        super().__init__()
        self.folder, self.voila, self.browser = Path(folder).resolve(), voila, browser
        self.token = secrets.token_hex(16)
        self._env, self._python, self._numbers = env or {}, python, itertools.count()

    def __enter__(self):
        with contextlib.ExitStack() as started:
            server = self._start_server()
            started.callback(server.wait, 30)
            started.callback(server.terminate)
            self.browser = self.browser or started.enter_context(chromium())
            self._await_port(server)
            self.push(started.pop_all())
        return self

    def open(self, cells, size=(1366, 768), dark=False):
        """Write a notebook of code cells and open it in a new window. Voila runs the cells by itself."""
        name = f"notebook{next(self._numbers)}"
        written = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        written.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(written, self.folder / f"{name}.ipynb")
        return self.open_file(f"{name}.ipynb", size, dark)

    def open_file(self, path, size=(1366, 768), dark=False):
        """Open a notebook that is in the folder already."""
        viewport = {"width": size[0], "height": size[1]}
        page = self.browser.new_page(viewport=viewport, color_scheme="dark" if dark else "light")
        notebook = Notebook(self, page)
        if self.voila:
            page.goto(f"{self.url}/voila/render/{path}?token={self.token}&theme={'dark' if dark else 'light'}")
        else:
            page.goto(f"{self.url}/lab/workspaces/{secrets.token_hex(4)}/tree/{path}?token={self.token}")
            notebook.await_kernel()
            page.evaluate("window.jupyterapp.shell.collapseLeft()")
        return notebook

    def _start_server(self):
        private = {name: self.folder / ".private" / name.lower() for name in FOLDERS}
        for plugin, values in SETTINGS.items():
            path = private["JUPYTERLAB_SETTINGS_DIR"] / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url, self.log = f"http://127.0.0.1:{self._port}", self.folder / ".private" / "server.log"
        if self.voila:
            arguments = ["voila", ".", "--Voila.ip=127.0.0.1", f"--token={self.token}"]
        else:
            arguments = [
                "jupyterlab", "--ip=127.0.0.1", "--allow-root", "--expose-app-in-browser",
                f"--IdentityProvider.token={self.token}", "--ServerApp.port_retries=0",
                "--LabApp.extension_manager=readonly", "--LabApp.news_url=",
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            ]  # fmt: skip
        path = f"{Path(self._python).parent}{os.pathsep}{os.environ['PATH']}"
        env = {**os.environ, **{name: str(folder) for name, folder in private.items()}, "PATH": path, **self._env}
        command = [self._python, "-m", *arguments, "--no-browser", f"--port={self._port}"]
        with self.log.open("w") as log:
            return subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)

    def _await_port(self, server):
        deadline = time.monotonic() + 120
        while server.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self._port), 1):
                return
            time.sleep(0.1)
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")


class Notebook:
    """An open page. bqplot fails silently, so `errors` collects what reaches the browser's console."""

    def __init__(self, lab, page):
        self.lab, self.page, self.errors = lab, page, []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.errors.append(f"{error}\n{error.stack}"))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())

    def await_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'", polling=100, timeout=120_000)
        self.page.evaluate(f"{kernel}.info.then(() => null)")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def run(self, index, wait=True):
        """Run a cell as a user would, and return its outputs. An exception in it is raised here."""
        self.page.evaluate(f"{PANEL}.content.activeCellIndex = {index}; {PANEL}.content.deselectAll()")
        self.command("notebook:run-cell", wait=wait)
        outputs = self.outputs(index)
        for output in outputs:
            if output["output_type"] == "error":
                raise _failure(output["traceback"])
        return outputs

    def outputs(self, index):
        return self.page.evaluate(f"{PANEL}.content.widgets[{index}].model.outputs.toJSON()")

    def command(self, name, wait=True, **arguments):
        """Run one of JupyterLab's commands."""
        script = """async ([name, values, wait]) => {
            const done = window.jupyterapp.commands.execute(name, values);
            if (wait) await done;
        }"""
        self.page.evaluate(script, [name, arguments, wait])

    def exec(self, code, timeout=120):
        """Run code in the kernel, outside any cell, and return what it prints."""
        script = f"""async ([code, seconds]) => {{
            const request = {PANEL}.sessionContext.session.kernel.requestExecute(
                {{code, store_history: false, stop_on_error: false}});
            let printed = '';
            request.onIOPub = ({{content}}) => {{ if (content.name === 'stdout') printed += content.text }};
            const late = {{content: {{traceback: ['No answer from the kernel to: ' + code]}}}};
            const reply = await Promise.race([request.done, new Promise(ok => setTimeout(ok, 1000 * seconds, late))]);
            return [printed, reply.content.traceback];
        }}"""
        printed, traceback = self.page.evaluate(script, [code, timeout])
        if traceback:
            raise _failure(traceback)
        return printed

    def eval(self, expression):
        """Evaluate an expression in the kernel, and bring its value back through JSON."""
        plain = "lambda value: value.tolist() if hasattr(value, 'tolist') else str(value)"
        return json.loads(self.exec(f"print(__import__('json').dumps({expression}, default={plain}))").splitlines()[-1])

    def until(self, expression, timeout=60):
        """Wait until an expression is true in the kernel, and return its value."""
        deadline = time.monotonic() + timeout
        while not (value := self.eval(expression)):
            assert time.monotonic() < deadline, f"still false after {timeout} s: {expression}"
            self.sleep(0.1)
        return value

    def click(self, label):
        self.page.locator("button.jupyter-button:visible").get_by_text(label, exact=True).last.click()

    def sleep(self, seconds):
        self.page.wait_for_timeout(1000 * seconds)

    def set_theme(self, dark):
        self.page.emulate_media(color_scheme="dark" if dark else "light")
        self.page.wait_for_selector(f"body[data-jp-theme-light={str(not dark).lower()}]", state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def reload(self):
        """Save, and load the page again. The kernel runs on."""
        self.page.evaluate(f"{PANEL}.context.save()")
        self.page.reload()
        self.await_kernel()

    def shot(self, path, selector=None):
        """Save a screenshot of the window, or of the last element that matches."""
        (self.page.locator(selector).last if selector else self.page).screenshot(path=str(path))

    def close(self):
        """Close the window and stop its kernel."""
        session = None if self.lab.voila else self.page.evaluate(f"{PANEL}?.sessionContext?.session?.id")
        self.page.goto("about:blank")
        if session:
            self.page.request.delete(f"{self.lab.url}/api/sessions/{session}?token={self.lab.token}")
        self.page.close()
