"""What keeps Ray on this machine. Ray reads some of it once, on import."""

import os
from pathlib import Path

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Even with statistics off, a head posts one report that says so.
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
    # Makes the node 127.0.0.1, which also spares the lookup of a route to a public address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}
# With this file in its home, a head does not ask cloud metadata addresses where it runs.
NO_CLOUD_PROBE = "ray_bootstrap_config.yaml"

# On one machine, Ray's many timers need not tick as often as in a busy cluster.
CALM = {
    "RAY_event_stats": "0",
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_gcs_pull_resource_loads_period_milliseconds": "10000",
    "RAY_raylet_check_gc_period_milliseconds": "5000",
    "RAY_local_fs_monitor_interval_ms": "2000",
    "RAY_kill_idle_workers_interval_ms": "2000",
    "RAY_core_worker_internal_heartbeat_ms": "1000",
    "RAY_report_worker_backlog_interval_ms": "10000",
    "RAY_task_events_report_interval_ms": "5000",
    "RAY_get_check_signal_interval_milliseconds": "5000",
    "RAY_DASHBOARD_AGGREGATOR_AGENT_CHECK_MAIN_THREAD_LIVENESS_INTERVAL_SECONDS": "2",
    "EVENT_AGENT_REPORT_INTERVAL_SECONDS": "2",
    "RAY_memory_monitor_refresh_ms": "0",  # other programs' memory is no reason to kill ours
}


def cluster_environment() -> dict[str, str]:
    """For a driver. Whether a cluster asks for a token is its owner's choice."""
    has_token = (
        not os.environ.keys().isdisjoint(("RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"))
        or Path("~/.ray/auth_token").expanduser().exists()
    )
    return {"RAY_AUTH_MODE": "token" if has_token else "disabled", **os.environ, **QUIET}
