"""A viser server that only this machine's own pages can reach."""

import contextlib
import functools
import io
import re

import viser
import websockets.asyncio.server

HOST = "127.0.0.1"
# Any port, as a tunnel may change it. None is a client that is no browser.
_ORIGINS = [re.compile(r"http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"), None]


class LocalServer(viser.ViserServer):
    """Listens on `port`, or on the next free one."""

    def __init__(self, port: int) -> None:
        # viser checks no origin, so any site in the user's browser could watch the cameras.
        module, serve = websockets.asyncio.server, websockets.asyncio.server.serve
        module.serve = functools.partial(serve, origins=_ORIGINS)  # type: ignore[assignment, misc]
        try:
            with contextlib.redirect_stdout(io.StringIO()):  # its banner
                super().__init__(HOST, port, label="baxter_drl", verbose=False)
        finally:
            module.serve = serve  # type: ignore[misc]
        self.gui.configure_theme(show_logo=False, show_share_button=False)
        self.gui.main_panel.dock_right()

    def request_share_url(self, verbose: bool = True) -> None:
        """Ignore a client's request for a tunnel through viser's public relay."""

    def stop(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            super().stop()
