"""Running the partitions of a job as Ray tasks. Nothing else imports Ray."""

import logging
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

from toolvane.errors import ClusterError, ToolvaneError
from toolvane.extras import require

Result = TypeVar("Result")

RETRIES = 3
# More partitions than can run at once let a fast worker make up for a slow or lost one.
PARTITIONS_PER_SLOT = 2
CONNECT_TIMEOUT_SECONDS = 10


class Cluster:
    """A connection to Ray, on which each task has `threads` cores of one node."""

    def __init__(self, ray: Any, threads: int | None) -> None:
        nodes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        self._ray = ray
        self.threads = threads or min(filter(None, nodes), default=1)
        self.partitions = PARTITIONS_PER_SLOT * sum(cores // self.threads for cores in nodes)
        if not self.partitions:
            raise ClusterError(f"no node of the Ray cluster has {self.threads} CPUs")

    def map(
        self,
        work: Callable[[bytes, int], Result],
        tasks: Sequence[tuple[bytes, int]],
        progress: Callable[[int, int], None] | None,
    ) -> Iterator[Result]:
        """Yield `work(task, threads)` for each task and its source bytes, as they finish."""
        ray = self._ray
        function = ray.remote(work).options(num_cpus=self.threads, max_retries=RETRIES)
        running = {function.remote(task, self.threads): size for task, size in tasks}
        total = sum(running.values())
        try:
            while running:
                [done], _ = ray.wait(list(running))
                yield ray.get(done)
                del running[done]
                if progress:
                    progress(total - sum(running.values()), total)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            if isinstance(cause, ToolvaneError):
                raise cause from None
            raise ClusterError(f"a Ray task failed: {cause}") from error
        finally:
            for unfinished in running:
                ray.cancel(unfinished)


@contextmanager
def connect(address: str, threads: int | None) -> Iterator[Cluster]:
    """Connect to Ray for a while, or use the connection that this process already has."""
    with require("ray", ClusterError):
        import ray

    if ray.is_initialized():
        yield Cluster(ray, threads)
        return
    try:
        _check_reachable(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise ClusterError(f"cannot reach Ray at {address}: {error}") from error
    try:
        yield Cluster(ray, threads)
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Fail at once, where Ray would silently retry a wrong address twenty times."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if place.port is not None:
        socket.create_connection((place.hostname, place.port), CONNECT_TIMEOUT_SECONDS).close()
