"""`foretype serve`."""

import gc
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from foretype.cli.loading import load_options
from foretype.cli.shared import progress_bar


@load_options
def serve(
    models: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[MODEL...]", help="Model files. Default: built-in English."),
    ] = None,
    model: Annotated[
        list[Path] | None, typer.Option("--model", "-m", help="The same as a MODEL argument.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Answer pages of this site too. Repeat it for more."),
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Others reach it by a proxy: no training or learning.")
    ] = False,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Processes that answer.")] = 1,
    browser: Annotated[bool, typer.Option(help="Open the page, if there is a screen.")] = True,
    *,
    loading: Any,
) -> None:
    """Open a page to write in, with an HTTP API behind it."""
    from foretype.server import running
    from foretype.server.app import create_app
    from foretype.server.settings import Settings, parse_origin

    paths = (*(models or ()), *(model or ()))
    origins = tuple(map(parse_origin, allow_origin or ()))
    with TemporaryDirectory(prefix="foretype-", ignore_cleanup_errors=True) as folder:
        settings = Settings(Path(folder), paths, loading, host, origins, public)
        with running.listen(host, port) as listener:
            with progress_bar() as progress:
                app = create_app(settings, progress)  # here, a bad model gets a clear message
            url = running.address(host, listener)
            print(f"Foretype is at {url} (Ctrl-C stops it)", flush=True)
            if not settings.private:
                typer.echo("Others may reach it, so training and learning are off.", err=True)
            if browser:
                running.open_browser(url)
            if workers == 1:
                running.run(app, listener)
            else:
                del app  # each worker loads its own; a neural model is too large to keep idle
                gc.collect()
                running.run_workers(settings, listener, workers)
