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
