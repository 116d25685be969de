"""Tasks on a Dask cluster that is already running."""

import logging
import pickle
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from types import ModuleType
from typing import Any, TypeVar

from sdtlab.errors import InputError, SdtlabError, import_extra
from sdtlab.version import __version__

T = TypeVar("T")
CONNECT_SECONDS = 5


def on_cluster(run: Callable[[Any], T], work: Sequence[Any], address: str) -> Generator[T, None, None]:
    """``run(item)`` for each item, as they finish. Dask reruns whatever a lost worker held."""
    distributed = import_extra("distributed", "cluster")
    cloudpickle = import_extra("cloudpickle", "cluster")
    with _connect(distributed, address) as client:
        _check_installations(client)
        try:
            futures = client.map(
                _checked(cloudpickle.dumps(run)), [cloudpickle.dumps(item) for item in work], pure=False
            )
            for future, outcome in distributed.as_completed(futures, with_results=True, loop=client.loop):
                if future.cancelled():
                    raise CancelledError
                installed, result = outcome
                _check_version("late-joining worker", installed)
                yield result
        except (CancelledError, distributed.KilledWorker, distributed.comm.CommClosedError) as error:
            raise SdtlabError(
                f"The cluster at {address} stopped before the work was done. "
                "Check its scheduler's and workers' logs, then run this again.",
                "scheduler",
            ) from error


def _connect(distributed: ModuleType, address: str) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` printed, "
            "such as tcp://127.0.0.1:8786, or leave out --scheduler to work on this machine.",
            "scheduler",
        ) from error


def _version_probe() -> Callable[[], str]:
    # Nested, so that it travels as code and can run where sdtlab is missing.
    def installed() -> str:
        try:
            from sdtlab.version import __version__ as theirs
        except ImportError:
            return "no sdtlab"
        return f"sdtlab {theirs}"

    return installed


def _checked(pickled_run: bytes) -> Callable[[bytes], tuple[str, Any]]:
    """A task that says which sdtlab its worker has, since a worker may join at any time.

    The work stays pickled until that is known: another version might not even unpickle it.
    """
    probe = _version_probe()
    wanted = f"sdtlab {__version__}"

    def sdtlab_task(pickled_item: bytes) -> tuple[str, Any]:
        installed = probe()
        if installed != wanted:
            return installed, None
        return installed, pickle.loads(pickled_run)(pickle.loads(pickled_item))

    return sdtlab_task


def _check_installations(client: Any) -> None:
    workers = client.run(_version_probe(), on_error="ignore")
    for machine, installed in {"scheduler": client.run_on_scheduler(_version_probe()), **workers}.items():
        _check_version(machine, installed)
    if not workers:
        logging.getLogger("sdtlab").warning("The cluster has no workers yet. Waiting for one to join.")


def _check_version(machine: str, installed: str) -> None:
    """Another version of sdtlab could give other numbers for the same seed, and nobody would notice."""
    if installed != f"sdtlab {__version__}":
        raise InputError(
            f"The cluster's {machine} has {installed}. "
            f"Install sdtlab {__version__} for the scheduler and every worker.",
            "scheduler",
        )
