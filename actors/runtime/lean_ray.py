"""A private Ray starts only what its actors need.

Its monitors, dashboard and agents take longer to start than all the rest, and `ray.init` has
no option against them. So this reaches into Ray, whose version pyproject.toml pins.
"""

import os
import subprocess
from pathlib import Path
from typing import Any

from ray._private import node, ray_constants, services, utils

IDLE_AGENT = "sh -c cat"  # a raylet insists on two agents; this one ends when the raylet does
WORKER_COMMAND = "--python_worker_command="


def make_ray_lean(launcher: list[str], actors: int, *, dashboard: bool) -> None:
    """Call before `ray.init`. Processes for this many actors start along with Ray."""
    os.environ.update(
        RAY_enable_worker_prestart="1",
        RAY_prestart_worker_first_driver="0",
        RAY_idle_worker_killing_time_threshold_ms="60000",
    )
    _skip("start_log_monitor")  # it copies actors' logs to drivers, which print none
    flags = [  # the last of a repeated flag holds
        f"--num_prestart_python_workers={actors}",
        f"--runtime_env_agent_command={IDLE_AGENT}",
        "--runtime_env_agent_port=9",  # never called: no actor has a runtime environment
    ]
    if not dashboard:
        os.environ.update(RAY_enable_metrics_collection="0", RAY_task_events_report_interval_ms="0")
        _skip("start_monitor")
        _skip("start_api_server")
        replace(utils, "get_dashboard_dependency_error", ImportError)  # finding out imports them
        flags += [
            f"--dashboard_agent_command={IDLE_AGENT}",
            "--metrics-agent-port=-1",
            "--metrics_export_port=-1",
            "--dashboard_agent_listen_port=-1",
        ]
    start_process = services.start_ray_process

    def start_lean_process(command: list[str], process_type: str, *rest: Any, **named: Any) -> Any:
        if process_type == ray_constants.PROCESS_TYPE_RAYLET:
            command = [*command, *flags, _forking(command, launcher)]
        return start_process(command, process_type, *rest, **named)

    replace(services, "start_ray_process", start_lean_process)


def replace(owner: object, name: str, value: object) -> None:
    """A plain assignment would go unnoticed once Ray no longer has that name."""
    if not hasattr(owner, name):
        raise RuntimeError(f"This Ray has no {name}: install the version that Graffiti asks for.")
    setattr(owner, name, value)


def _skip(starter: str) -> None:
    replace(node.Node, starter, lambda *_, **__: None)


def _forking(raylet_command: list[str], launcher: list[str]) -> str:
    """Ray's worker command, with the launcher in place of Python and Ray's set-up script."""
    [usual] = (flag for flag in raylet_command if flag.startswith(WORKER_COMMAND))
    script = str(Path(node.__file__).absolute().with_name("workers") / "default_worker.py")
    _, arguments = usual.split(subprocess.list2cmdline([script]))
    return WORKER_COMMAND + subprocess.list2cmdline([*launcher, script]) + arguments
