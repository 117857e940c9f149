"""Write the page of `torchdown view`, use it in Chromium, and print a Markdown table of CPU times."""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from models import MODELS
from playwright.sync_api import Page, sync_playwright
from run import saved

from torchdown.tools import cli

FLAGS = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


def use(page: Page, address: str) -> None:
    """The times are those of the page's main thread, until it has drawn the next frame."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return {x["name"]: x["value"] for x in session.send("Performance.getMetrics")["metrics"]}[
            "TaskDuration"
        ]

    def row(label: str, action: Callable[[], object]) -> None:
        before = spent()
        action()
        print(f"| {label} | {spent() - before:.2f} s |")

    page.goto(address, timeout=0)
    print(f"| Load it | {spent():.2f} s |")
    page.keyboard.press("/")
    row("Type the first letter of a search", lambda: page.keyboard.type("/"))
    name = page.evaluate("nodes.at(-1).name")
    row("Paste the name of the last node", lambda: page.keyboard.insert_text(name[1:]))
    row("Choose it", lambda: page.keyboard.press("Enter"))
    page.locator("#path button").first.focus()
    row("Choose the whole model", lambda: page.keyboard.press("Enter"))
    page.locator("#show-passes").focus()
    row("Show its passes", lambda: page.keyboard.press("Enter"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the model is saved, or found")
    parser.add_argument("name", nargs="?", default="deep10x", choices=MODELS)
    args = parser.parse_args()
    archive, spec = saved(args.name, args.folder)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        file, start = Path(scratch, "page.html"), time.process_time()
        cli.main(["view", archive, f"--input={spec}", f"--output={file}"])
        print("| Step | CPU time |\n| --- | --- |")
        print(
            f"| Write the page, of {file.stat().st_size / 1e6:.0f} MB | {time.process_time() - start:.1f} s |"
        )
        flags = [f"--{flag}" for flag in (*FLAGS.split(), "disable-sync")]
        use(
            driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(),
            file.as_uri(),
        )


if __name__ == "__main__":
    main()
