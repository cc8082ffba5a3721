"""A Ray that serves one command starts only what its actors need.

Its monitors, dashboard and agents take longer to start than all the rest, and `ray.init` has
no option against them. So this reaches into Ray, whose version pyproject.toml pins.
"""

import os
from typing import Any

IDLE_AGENT = "sh -c cat"  # a raylet insists on two agents; this one ends when the raylet does


def make_ray_lean(actors: int) -> None:
    """Call before `ray.init`. Processes for this many actors start along with Ray."""
    os.environ.update(
        RAY_enable_metrics_collection="0",
        RAY_task_events_report_interval_ms="0",
        RAY_enable_worker_prestart="1",
        RAY_prestart_worker_first_driver="0",
        RAY_idle_worker_killing_time_threshold_ms="60000",
    )
    from ray._private import node, ray_constants, services, utils

    for starter in ("start_monitor", "start_log_monitor", "start_api_server"):
        setattr(node.Node, starter, lambda *_, **__: None)
    utils.get_dashboard_dependency_error = ImportError  # finding out imports them all

    raylet_flags = [  # the last of a repeated flag holds
        f"--num_prestart_python_workers={actors}",
        f"--dashboard_agent_command={IDLE_AGENT}",
        f"--runtime_env_agent_command={IDLE_AGENT}",
        "--metrics-agent-port=-1",
        "--metrics_export_port=-1",
        "--dashboard_agent_listen_port=-1",
        "--runtime_env_agent_port=9",  # never called: no actor has a runtime environment
    ]
    start_process = services.start_ray_process

    def start_lean_process(command: list[str], process_type: str, *rest: Any, **named: Any) -> Any:
        flags = raylet_flags if process_type == ray_constants.PROCESS_TYPE_RAYLET else []
        return start_process(command + flags, process_type, *rest, **named)

    services.start_ray_process = start_lean_process
