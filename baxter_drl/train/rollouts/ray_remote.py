"""`remote.Remote`, on a Ray cluster. Ray is an optional dependency."""

import collections
import logging
import math
from collections.abc import Mapping
from typing import Any

from baxter_drl.errors import UserError
from baxter_drl.remote import ObjectHost

try:
    import ray
except ImportError:
    raise UserError("training.ray needs Ray: install baxter_drl with its extra, [ray]") from None

_SCHEDULING_TIMEOUT = 300.0  # s for the cluster to find a worker a free core


def connect_to_cluster(address: str) -> int:
    """Connect to the cluster at `address`, and return the number of its cores."""
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise UserError(
            f"no Ray cluster answers at '{address}': run ray start, or unset training.ray"
        ) from error
    except ray.exceptions.RayError as error:
        raise UserError(f"Ray refuses: {str(error).strip().splitlines()[0]}") from error
    return math.floor(ray.cluster_resources().get("CPU", 0))


class RayRemote:
    """Has the methods of `Remote`."""

    def __init__(
        self, factory: str, *arguments: object, environment: Mapping[str, str] = {}
    ) -> None:
        self._factory = factory
        options = {"num_cpus": 1, "scheduling_strategy": "SPREAD"}
        actor: Any = ray.remote(ObjectHost)
        self._actor = actor.options(**options).remote(factory, arguments, dict(environment))
        self._ready = self._actor.__ray_ready__.remote()
        self._calls: collections.deque[Any] = collections.deque()

    def send_call(self, method: str, *arguments: object) -> None:
        self._calls.append(self._actor.call_method.remote(method, arguments))

    def receive_result(self) -> Any:
        try:
            ray.get(self._ready, timeout=_SCHEDULING_TIMEOUT)
            result = ray.get(self._calls.popleft())
        except ray.exceptions.GetTimeoutError:
            raise UserError(
                f"the Ray cluster has no free core for a worker after {_SCHEDULING_TIMEOUT:g} s:"
                " add a node, and resume"
            ) from None
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise ChildProcessError(f"{self._factory} was lost ({cause})") from error
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        ray.kill(self._actor)
