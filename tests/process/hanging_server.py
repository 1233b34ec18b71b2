"""`boxscore`, in which SIGUSR1 makes a process's event loop hang for a minute."""

import logging
import signal
import time

from boxscore.cli import main


def hang(*_):
    logging.getLogger("boxscore_server").warning("hanging")
    time.sleep(60)


signal.signal(signal.SIGUSR1, hang)
main()
