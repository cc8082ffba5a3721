# Graffiti on several machines. Fill in the three marked fields, then, from this folder:
#
#   ray up -y --no-config-cache --disable-usage-stats cluster.yaml
#
# Every host needs SSH, rsync, and the same release of python3.14, with venv.
# docs/cluster.md has the rest.
cluster_name: graffiti
auth_mode: token

provider:
  type: local
  head_ip: YOUR_HEAD_ADDRESS  # fill in
  worker_ips: []  # fill in

auth:
  ssh_user: YOUR_SSH_USER  # fill in
  # The head gets a copy, to start the workers with: use a key made for this cluster.
  ssh_private_key: ~/.ssh/graffiti_cluster

# Only what the package needs, so that no store or private file in this folder travels.
file_mounts:
  ~/graffiti/source/graffiti_ray: ./graffiti_ray
  ~/graffiti/source/actors: ./actors
  ~/graffiti/source/pyproject.toml: ./pyproject.toml
  ~/graffiti/source/README.md: ./README.md
  ~/graffiti/source/LICENSE: ./LICENSE
rsync_exclude: ["**/__pycache__"]

setup_commands:
  - test -x ~/graffiti/venv/bin/pip3.14 || python3.14 -m venv --clear ~/graffiti/venv
  - ~/graffiti/venv/bin/pip install --quiet ~/graffiti/source
  # Ray runs each command in a new shell, which reads ~/.bashrc.
  - >-
    printf 'export %s\n'
    'PATH=~/graffiti/venv/bin:$PATH'
    GRAFFITI_STORE=~/graffiti/store GRAFFITI_DATA=~/graffiti/data GRAFFITI_ADDRESS=auto
    RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/
    > ~/graffiti/environment
  - grep -qs graffiti/environment ~/.bashrc || echo '. ~/graffiti/environment' >> ~/.bashrc

head_start_ray_commands:
  - ray stop --force
  # Under autoscaler v2, Ray's default, the workers of a local provider never start.
  # A host that fails five health checks in a row, about 20 s, counts as lost.
  - >-
    ulimit -n "$(ulimit -Hn)";
    RAY_enable_autoscaler_v2=0 RAY_health_check_period_ms=1000 RAY_health_check_timeout_ms=3000
    OPENBLAS_NUM_THREADS=1
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
  - graffiti start --resume

worker_start_ray_commands:
  - ray stop --force
  - >-
    ulimit -n "$(ulimit -Hn)";
    OPENBLAS_NUM_THREADS=1
    ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
