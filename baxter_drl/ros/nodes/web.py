"""web: serves the live view on loopback. It only subscribes, so it cannot delay a command."""

import os
import sys

from baxter_drl.errors import UserError
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.ros.common.messages import convert_from_image_message
from baxter_drl.ros.common.observer import GraphObserver
from baxter_drl.web.page import LivePage
from baxter_drl.web.server import HOST, LocalServer

_PERIOD = 0.1  # s


class WebNode(BaseNode):
    """It draws nothing while no browser is connected."""

    def __init__(self) -> None:
        super().__init__("web")
        port = self.read_parameter("port", 8080, "The first port to try.")
        if not 0 <= port < 65_000:
            raise UserError(f"port is {port}: choose 0 to 64999")
        self._observer = GraphObserver(self, self.load_configuration().task)
        self._images = topics.LatestMessage(self, topics.IMAGES)
        self._image_time = 0
        self._server = LocalServer(port)
        self._page = LivePage(self._server)
        self.create_steady_timer(_PERIOD, self._update_page)
        port = self._server.get_port()
        tunnel = f"ssh -L {port}:{HOST}:{port} {os.uname().nodename}"
        print(f"Live view: http://{HOST}:{port} (from elsewhere: {tunnel})", file=sys.stderr)

    def get_diagnostics(self) -> Diagnostics:
        return None, {"browsers": len(self._server.get_clients())}

    def close(self) -> None:
        self._server.stop()

    def _update_page(self) -> None:
        if not self._server.get_clients():
            return
        observer, pair = self._observer, self._images.message
        self._page.show_status(observer.list_status_lines())
        self._page.show_state(observer.task, observer.get_readings(), observer.get_part_poses())
        if pair.time != self._image_time:
            self._image_time = pair.time
            self._page.show_images(list(map(convert_from_image_message, (pair.left, pair.right))))


if __name__ == "__main__":
    os.nice(10)  # before any thread starts, as each has its own value
    run_node("web", WebNode)
