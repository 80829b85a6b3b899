import os
import signal
import threading
from pathlib import Path

import pytest

from assay.dbt.parsed import Parsed
from assay.dbt.warm import Warm, in_memory


def test_ctrl_c_stops_a_query():
    with pytest.raises(KeyboardInterrupt), in_memory({}) as db:
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        adapter = Warm(Parsed("none", {}), db, Path()).adapter
        adapter.execute("select sum(hash(range)) from range(10000000000)")
