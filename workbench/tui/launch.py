"""Runs the application so that nothing outlives it, even when the connection drops."""

import gc
import os
import shutil
import signal
import tempfile
from pathlib import Path

from workbench.api.status import file_status
from workbench.browse.first_look import FirstLook
from workbench.browse.shared_connection import SharedDatabase
from workbench.progress import Listener, listening
from workbench.scratch import private_folder
from workbench.store.database import Database


def launch(database: Database, *, is_light: bool, file: Path | None) -> int:
    """Returns the exit code."""
    # Rows that this process or its children spill go to one private folder, which is removed at the end.
    with private_folder() as spill, listening(Listener()):
        tempfile.tempdir = os.environ["TMPDIR"] = str(spill)
        # Loading makes many objects and no garbage, so collecting would only delay the first frame.
        gc.disable()
        first_look = FirstLook(SharedDatabase.of(database), file_status)
        from workbench.tui.app import Workbench
        from workbench.tui.ascii import is_utf8_locale

        gc.freeze()
        gc.enable()
        app = Workbench(database, first_look, is_light=is_light, is_ascii=not is_utf8_locale(), file=file)

        def hang_up(*_: object) -> None:
            # An orderly exit would wait on a terminal that is gone.
            app.stop_work()
            shutil.rmtree(spill, ignore_errors=True)
            os._exit(128 + signal.SIGHUP)

        signal.signal(signal.SIGHUP, hang_up)
        signal.signal(signal.SIGTERM, lambda *_: app.call_later(app.exit, None, 128 + signal.SIGTERM))
        # The signal goes only to some processes of a session, but a closed terminal is one no more.
        app.call_later(app.set_interval, 1, lambda: None if os.isatty(0) else hang_up())
        app.run()
    return app.return_code or 0
