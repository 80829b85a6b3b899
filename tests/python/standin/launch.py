"""Starts every part of the stand-in, and stops them again."""

import gc
import logging
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from werkzeug.serving import make_server

from standin import environment, install, s3, sts, trino_server
from standin.athena import api as athena_api
from standin.athena.catalogs import Catalogs
from standin.cloudformation import stacks
from standin.gateway import Gateway, KeepAliveHandler
from standin.glue import catalog, jobs
from standin.state import State


@contextmanager
def running() -> Iterator[dict[str, str]]:
    """Run the stand-in, and yield the environment variables that now lead to it."""
    installation = install.trino()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    # The logs of calls and the stored objects only grow, and the default would keep scanning them.
    gc.set_threshold(50_000)
    state = State()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="standin-")))
        server = make_server(
            "127.0.0.1", 0, Gateway(state), threaded=True, request_handler=KeepAliveHandler
        )
        url = f"http://127.0.0.1:{server.port}"
        variables = environment.apply(url, folder)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cleanup.callback(server.shutdown)

        s3.install()
        sts.install()
        catalog.install()
        stacks.install()
        cleanup.callback(jobs.install(state, folder / "jobs").stop_all)
        trino = cleanup.enter_context(trino_server.running(installation, folder / "trino"))
        athena_api.install(state, trino, Catalogs(trino, url))
        yield variables
