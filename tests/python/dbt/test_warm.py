import os
import signal
import threading

import pytest

from assay.dbt.warm import in_memory


def test_ctrl_c_in_a_query_is_ctrl_c():
    with pytest.raises(KeyboardInterrupt), in_memory({}) as db:
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        db.execute("select sum(hash(range)) from range(100000000000)")
