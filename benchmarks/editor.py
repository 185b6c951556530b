"""A keystroke through the language server, in a short document and at the end of long ones.

python benchmarks/editor.py TEXT [--model FILE]
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import foretype

KEYS = 1000
LONG = 1_000_000


class Client:
    """As little as a client can be, so that the time is the server's."""

    def __init__(self, options: list[str]) -> None:
        line = [sys.executable, "-m", "foretype", "lsp", "-k", "5", *options]
        self.server = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ask("initialize", {"capabilities": {}})

    def tell(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def ask(self, method: str, params: object) -> object:
        self.tell(method, params, id=1)
        size, *_ = iter(self.server.stdout.readline, b"\r\n")
        return json.loads(self.server.stdout.read(int(size.split()[1])))["result"]

    def keystroke(self, uri: str, line: int, column: int, letter: str) -> float:
        """Seconds from sending the edit to reading its completions."""
        place, began = {"line": line, "character": column}, time.perf_counter()
        change = {"range": {"start": place, "end": place}, "text": letter}
        document = {"uri": uri, "version": column}
        self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        cursor = {"line": line, "character": column + units(letter)}
        self.ask("textDocument/completion", {"textDocument": {"uri": uri}, "position": cursor})
        return time.perf_counter() - began


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="prose to fill the documents with, and to type")
    parser.add_argument("--model")
    args = parser.parse_args()
    prose = args.text.read_text(encoding="utf-8")
    typed, rest = prose[:KEYS].replace("\n", " "), prose[KEYS:]
    long = (rest * (LONG // len(rest) + 1))[:LONG] + " "
    documents = {"empty": "", "1 MB": long, "1 MB on one line": long.replace("\n", " ")}

    client, cursors = Client(["-m", args.model] if args.model else []), {}
    for uri, text in documents.items():
        item = {"uri": uri, "languageId": "plaintext", "version": 0, "text": text}
        client.tell("textDocument/didOpen", {"textDocument": item})
        cursors[uri] = text.count("\n"), units(text.rpartition("\n")[2])
    times = {f"editor, document: {uri}": [] for uri in documents}
    for at, letter in enumerate(typed):  # the documents in turn, so that noise hits all alike
        for seconds, (uri, (line, column)) in zip(times.values(), cursors.items(), strict=True):
            seconds.append(client.keystroke(uri, line, column + units(typed[:at]), letter))
    client.server.communicate()

    predictor = foretype.load(args.model)
    times["`suggest` in Python, same keys"] = direct = []
    for at in range(1, len(typed) + 1):
        began = time.perf_counter()
        predictor.suggest(typed[:at], 5)
        direct.append(time.perf_counter() - began)

    print("| keystroke to suggestions | median ms | 99th centile ms |\n|---|---:|---:|")
    for name, seconds in times.items():
        centiles = statistics.quantiles(seconds, n=100)
        print(f"| {name} | {centiles[49] * 1e3:.2f} | {centiles[98] * 1e3:.2f} |")


if __name__ == "__main__":
    main()
