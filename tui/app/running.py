"""Runs the app so that, however it ends, the terminal is restored and no work is lost."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress

from .host import Host

# Each system has only some of these.
ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGBREAK")
TURN_SECONDS = 0.0005  # while a thread works, the screen waits this long for each turn
STANDARD_ERROR = 2
SIGNAL_EXIT = 128  # plus the signal's number, as shells have it
PATIENCE = 3.0  # seconds for an orderly end; the app may be busy, or stuck on a terminal that has gone
# Mouse, focus, paste and key reports off; wrapping, the cursor and the main screen back.
RESET = (
    b"\x1b[?1000l\x1b[?1003l\x1b[?1015l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[<u\x1b[?7h\x1b[?25h\x1b[?1049l"
)


def run_to_the_end(app: Host) -> int:
    """Gives the exit code."""
    ending = _Ending(app)
    numbers = [getattr(signal, name) for name in ENDING_SIGNALS if hasattr(signal, name)]
    handlers = {
        number: signal.signal(number, ending.on_signal)
        for number in numbers
        if signal.getsignal(number) != signal.SIG_IGN
    }
    usual_turn = sys.getswitchinterval()
    sys.setswitchinterval(TURN_SECONDS)
    try:
        app.run()
    finally:
        sys.setswitchinterval(usual_turn)
        ending.rescue_once()
        ending.watchdog.cancel()
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return ending.code or app.return_code or 0


def _reset_terminal() -> None:
    with suppress(OSError):
        os.write(STANDARD_ERROR, RESET)


class _Ending:
    def __init__(self, app: Host) -> None:
        self.app = app
        self.code = 0
        self.watchdog = threading.Timer(PATIENCE, self._end_by_force)
        self.watchdog.daemon = True
        self._lock = threading.Lock()
        self._is_rescued = False

    def on_signal(self, number: int, _frame: object) -> None:
        if self.code:
            return
        self.code = SIGNAL_EXIT + number
        self.watchdog.start()
        with suppress(RuntimeError):  # the app has not begun, or has ended
            asyncio.get_running_loop().call_soon_threadsafe(self.app.exit)

    def rescue_once(self) -> None:
        with self._lock:
            if self._is_rescued or self.app.has_user_quit:
                return
            self._is_rescued = True
            from ..state.rescue import rescue

            if message := rescue(self.app.changes):
                with suppress(OSError):  # the terminal may have gone
                    print(message, file=sys.stderr, flush=True)

    def _end_by_force(self) -> None:
        try:
            resetting = threading.Thread(target=_reset_terminal, daemon=True)
            resetting.start()
            resetting.join(PATIENCE)
            self.rescue_once()
        finally:
            os._exit(self.code)
