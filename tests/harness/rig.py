"""The real harness in a home of its own, with everything but the scripted model switched off."""

import json
import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import httpx2
from harness.scripted import PATIENCE
from hosts.scenario import eventually

DSH = os.environ.get("TEST_DSH", "")
"""`.ci/harness` prints it. pnpm must be beside it, or on PATH."""
CHECKOUT = Path(__file__).resolve().parents[2]
MODEL_KEY = "not-a-real-key"
_NETWORK_ROWS = [
    *("web-search-deepseek", "tool-web", "web-deepseek-api", "web-fetch-http", "session-log-deepseek"),
    *("plugin-package-inventory-deepseek", "deepseek-account", "llm-deepseek-account", "remote-access"),
    *("desktop-product-telemetry", "product-analytics"),
]


class Harness:
    def __init__(self, home, profile="headless"):
        self.home, self.profile = home, profile

    def _environment(self, **more):
        return os.environ | {
            "PATH": f"{Path(DSH).parent}{os.pathsep}{os.environ['PATH']}",
            "DSH_HOME": str(self.home),
            "DSH_TELEMETRY_DISABLED": "1",
            "DSH_TELEMETRY_MODE": "DISABLED",
            "npm_config_update_notifier": "false",
            **more,
        }

    def run(self, *arguments):
        done = subprocess.run(
            [DSH, *arguments], env=self._environment(), cwd=self.home, capture_output=True, timeout=PATIENCE
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode("utf-8", "replace")
        return done.stdout.decode("utf-8")

    def plugin(self, verb, what):
        self.run("plugin", "--profile", self.profile, verb, what)
        self.rows = self.run("--profile", self.profile, "--dump-config")

    @contextmanager
    def running(self, model, folder, arguments, patch=(), **environment):
        """Yields the process, whose `output()` is what it has printed so far."""
        # In the web profile, remote-access is the access control of the page's own API.
        unwanted = [row for row in _NETWORK_ROWS if (self.profile, row) != ("web", "remote-access")]
        off = [{"id": row, "disabled": True} for row in unwanted if f"id: {row}\n" in self.rows]
        patch_file = self.home / "patch.yml"
        patch_file.write_text(json.dumps([*off, *patch]), encoding="utf-8")
        addresses = ("DEEPSEEK_BASE_URL", "DEEPSEEK_SEARCH_BASE_URL", "DSH_TELEMETRY_OTLP_URL")
        environment |= dict.fromkeys(addresses, model.url) | {"DEEPSEEK_API_KEY": MODEL_KEY}
        log, name = tempfile.mkstemp(".log", dir=self.home)
        command = [DSH, "--profile", self.profile, "--patch", patch_file, *arguments]
        with subprocess.Popen(
            command,
            env=self._environment(**environment),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as process:
            os.close(log)
            process.output = lambda: Path(name).read_text(encoding="utf-8")
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def conversation(self, model, folder, patch=(), **environment):
        """One headless run, which must end well once the model has finished."""
        chat = model.chat()
        with self.running(model, folder, [chat.task], patch, **environment) as process:
            chat.process = process
            yield chat
            chat.finish()
            assert process.wait(PATIENCE) == 0, process.output()

    @contextmanager
    def browser(self, model, folder):
        """Yields a function that opens a web conversation in a new folder, as the page would."""

        def ask(method, **request):
            envelope = {"type": "client-request", "rpcId": str(uuid4()), "method": method}
            reply = http.post(
                link.join(f"/api/{method}"), json=envelope | {"payload": {"args": {"request": request}}}
            )
            result = reply.raise_for_status().json()["result"]
            assert result["ok"], result
            return result["value"]

        def converse(workspace):
            workspace.mkdir()
            chat = model.chat()
            chat.process = process
            session = ask("session/create", cwd=str(workspace))["sessionId"]
            content = [{"type": "text", "text": chat.task}]
            ask("session/prompt", sessionId=session, requestId=str(uuid4()), mode="queue", content=content)
            return chat

        with (
            self.running(model, folder, ["--no-open", "--port", "0"]) as process,
            httpx2.Client(timeout=PATIENCE, trust_env=False) as http,
        ):
            printed = eventually(lambda: re.search(r"dsh web: (http\S+)", process.output()), PATIENCE)
            assert printed, process.output()
            link = httpx2.URL(printed[1])
            http.get(link)  # signs in
            yield converse

    def workers(self):
        """The environments of the processes that this harness's plugin started, where /proc tells."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if str(self.home / "refdesk").encode() in (process / "cmdline").read_bytes():
                    found[int(process.name)] = (process / "environ").read_bytes().decode("utf-8", "replace")
            except OSError:
                continue
        return found
