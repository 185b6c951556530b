"""The server's and the page's speed: python benchmarks/web.py TEXT [MODEL]

TEXT is a UTF-8 file to type from, of 100,000 characters or more. Needs Chromium on PATH.
"""

import argparse
import asyncio
import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, sync_playwright

LONG_DRAFT = 100_000
KEYS = 200
CONNECTIONS = 64

# Times each key, from its own time stamp until the frame that holds its answer has been painted:
# an urgent task posted from an animation frame runs right after the paint.
WATCH = """(answer) => {
    window.timings = [];
    let key;
    addEventListener("keydown", ({ timeStamp }) => {
        const pressed = (key = { timeStamp, sameFrame: true });
        requestAnimationFrame(() => (pressed.sameFrame = false));
    });
    addEventListener(answer, () => {
        if (!key) return; // a later answer to the same key
        const { timeStamp, sameFrame } = key;
        key = null;
        const painted = () => timings.push([performance.now() - timeStamp, sameFrame]);
        requestAnimationFrame(() => scheduler.postTask(painted, { priority: "user-blocking" }));
    });
}"""


@contextmanager
def serving(model: list[str]) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "foretype", "serve", *model, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
            yield port, psutil.Process(server.pid)
        finally:
            server.terminate()


def request(path: str, body: dict | None = None) -> bytes:
    """Ready-made bytes, so that a client library's own time doesn't hide the server's."""
    content = json.dumps(body).encode() if body else b""
    head = f"{'POST' if body else 'GET'} /api/{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    return head.encode() + content


async def exchange(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, sent: bytes) -> bool:
    writer.write(sent)
    head = await reader.readuntil(b"\r\n\r\n")
    await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
    return head.startswith(b"HTTP/1.1 200")


async def one_connection(port: int, asks: list[bytes]) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    health, times = request("health"), []
    for ask in asks:
        for sent in (health, ask):  # in turn, so that noise falls on both alike
            start = time.perf_counter()
            assert await exchange(reader, writer, sent)
            times.append(time.perf_counter() - start)
    writer.close()
    empty, full = np.median(np.reshape(times, (-1, 2)), axis=0) * 1e6
    row(
        "median `/api/suggest`",
        f"{full:.0f} µs, {full / empty:.2f}x `/api/health` ({empty:.0f} µs)",
    )


async def crowd(port: int, server: psutil.Process, asks: list[bytes], seconds: float) -> None:
    start, queue, answers = time.perf_counter(), cycle(asks), {True: 0, False: 0}

    async def typist() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() < start + seconds:
            answers[await exchange(reader, writer, next(queue))] += 1
        writer.close()

    typists, memory = asyncio.gather(*(typist() for _ in range(CONNECTIONS))), []
    for _ in range(3):
        await asyncio.sleep(seconds / 3)
        memory.append(f"{server.memory_info().rss / 1e6:.0f}")
    await typists
    rate = f"{answers[True] / seconds:,.0f} answers a second, {answers[False]} errors"
    row(f"{CONNECTIONS} connections for {seconds:g} s, one worker", rate)
    row("resident memory after each third of that", f"{', '.join(memory)} MB")


def keystrokes(browser: Browser, port: int, draft: str, typed: str, *, bar: bool) -> str:
    """Without the bar, what is timed is the letter itself: the least that this browser takes."""
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{port}/")
    page.locator("#next li").first.wait_for()
    page.locator("textarea").evaluate(
        "(box, text) => { box.value = text; box.scrollTop = box.scrollHeight; }", draft
    )
    if not bar:
        page.locator("foretype-bar").evaluate("bar => bar.remove()")
    page.keyboard.type(" So ", delay=300)
    page.evaluate(WATCH, "foretype-answer" if bar else "input")
    for key, pause in zip(typed, np.random.default_rng(0).uniform(0.08, 0.12, KEYS), strict=True):
        page.keyboard.type(key)
        time.sleep(pause)  # 120 words a minute, out of step with the frames
    times, same_frame = np.array(page.evaluate("timings")).T
    page.close()
    result = "{:.1f} / {:.1f} ms".format(*np.percentile(times, [50, 95]))
    return f"{result}, {same_frame.sum() / KEYS:.0%} in the letter's frame" if bar else result


def row(what: str, result: str) -> None:
    print(f"| {what} | {result} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("model", nargs="*")
    parser.add_argument("--seconds", type=float, default=30, help="of the load test")
    given = parser.parse_args()
    text = given.text.read_text(encoding="utf-8")
    prefixes = (line[:end] for line in text[:20_000].splitlines() for end in range(len(line)))
    asks = [request("suggest", {"text": prefix, "k": 5}) for prefix in prefixes]
    typed = " ".join(re.findall(r"[!-~]+", text[-4 * KEYS :]))[-KEYS:]
    drafts = {
        "empty draft": "",
        "100,000 characters": text[:LONG_DRAFT],
        "the same as one paragraph": text[:LONG_DRAFT].replace("\n", " "),
    }
    print("| what | result |\n|---|---|")
    with serving(given.model) as (port, server):
        asyncio.run(one_connection(port, asks[:5000]))
        asyncio.run(crowd(port, server, asks, given.seconds))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for name, draft in drafts.items():
                ours, least = (
                    keystrokes(browser, port, draft, typed, bar=on) for on in (True, False)
                )
                what = f"key to painted suggestions, {name}: median / 95th centile"
                row(what, f"{ours} (the letter alone, with no bar: {least})")


if __name__ == "__main__":
    main()
