"""What keeps Ray on this machine. Ray reads some of it once, on import."""

import os

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Even with statistics off, a head posts one report that says so.
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
    # Makes the node 127.0.0.1, which also spares the lookup of a route to a public address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}
# With this file in its home, a head does not ask cloud metadata addresses where it runs.
NO_CLOUD_PROBE = "ray_bootstrap_config.yaml"


def keep_ray_quiet() -> None:
    os.environ.update(QUIET)


def leave_out_monitoring() -> None:
    """Start a Ray that serves one command without the processes that only watch it.

    They take as long to start as all the rest, and `ray.init` has no option against them.
    """
    os.environ.update(RAY_enable_metrics_collection="0", RAY_task_events_report_interval_ms="0")
    from ray._private import node, utils

    for starter in ("start_monitor", "start_log_monitor", "start_api_server"):
        setattr(node.Node, starter, lambda *_, **__: None)
    # The agent then runs as it does where the dashboard's libraries are not installed.
    utils.get_dashboard_dependency_error = ImportError
