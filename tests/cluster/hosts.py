"""Test hosts for `ray up`, made of namespaces on this machine. Needs root.

Each host has its own network, processes, home, temp folder and sshd. No host has a route
out, and this machine has no route in.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.cli import wait_for

CHECKOUT = Path(__file__).parents[2]
ADDRESSES = {
    "launcher": "10.77.0.1",
    "head": "10.77.0.2",
    "one": "10.77.0.3",
    "two": "10.77.0.4",
}
HOME = "/mnt/home"  # each host covers /mnt with a folder of its own

# Ray learns a node's address by a UDP connect to a public DNS server, and a worker node
# has no setting against that. This `ray` supplies the answer instead.
RAY_WRAPPER = """
import os, sys
from ray._private import ray_constants, services
from ray.scripts.scripts import main

ray_constants.ENABLE_RAY_CLUSTER = True
services.node_ip_address_from_perspective = lambda address=None: os.environ["HOST_IP"]
sys.exit(main())
"""
# Process 1 stays a shell, so that it reaps Ray's orphans.
BOOT = """
hostname {host}
mount --bind {folder}/{host} /mnt
for file in passwd hosts resolv.conf; do mount --bind {folder}/$file /etc/$file; done
for place in /dev/shm /run /etc/profile.d; do mount -t tmpfs tmpfs $place; done
mkdir /run/sshd
/usr/sbin/sshd -D -e -f /dev/null -h {folder}/host_key -o ListenAddress={address} \
    -o AuthorizedKeysFile={folder}/key.pub -o StrictModes=no -o PidFile=none \
    -o PasswordAuthentication=no &
wait
"""


def sh(command):
    return subprocess.run(shlex.split(command), check=True, capture_output=True).stdout


class Hosts:
    def __init__(self, folder, wheels):
        self.folder = folder
        self._wheels = wheels
        self._prefix = f"graffiti{os.getpid()}"
        self._booted = {}

    def __enter__(self):
        try:
            self._write_files()
            self._make_network()
            for host in ADDRESSES:
                self._make_home(host)
                self.boot(host)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for host in list(self._booted):
            self.power_off(host)
        for host in ADDRESSES:
            subprocess.run(["ip", "netns", "delete", self._namespace(host)], capture_output=True)

    def home(self, host):
        """As this machine sees it."""
        return self.folder / host / "home"

    def boot(self, host):
        script = BOOT.format(host=host, folder=self.folder, address=ADDRESSES[host])
        log = self.folder / f"{host}.log"
        with log.open("w") as output:
            self._booted[host] = subprocess.Popen(
                [
                    *("ip", "netns", "exec", self._namespace(host)),
                    *("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--uts"),
                    *("bash", "-ec", script),
                ],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        wait_for(lambda: "Server listening" in log.read_text(), 30)

    def power_off(self, host):
        unshare = self._booted.pop(host, None)
        if unshare is None:
            return
        for first_process in psutil.Process(unshare.pid).children():
            first_process.kill()  # the kernel ends the rest of its namespace
        unshare.wait()

    def connect(self, host, connected):
        state = "up" if connected else "down"
        sh(f"ip -n {self._namespace('launcher')} link set {host} {state}")

    def launch(self, host, command):
        """A shell command on a host, in the background."""
        first_process = psutil.Process(self._booted[host].pid).children()[0].pid
        return subprocess.Popen(
            [
                *("nsenter", f"--target={first_process}", "--net", "--pid", "--mount", "--uts"),
                *("env", "-i", f"HOME={HOME}", "/bin/bash", "-c"),
                f". ~/.bashrc; cd {CHECKOUT if host == 'launcher' else '~'}; {command}",
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, host, command):
        process = self.launch(host, command)
        output, errors = process.communicate(timeout=900)
        assert process.returncode == 0, f"{command}\n{output}\n{errors}"
        return output

    def kill(self, title, rng):
        """SIGKILL a random process of these hosts with this in its title. False if none has."""
        found = []
        for host in self._booted:
            for pid in sh(f"ip netns pids {self._namespace(host)}").split():
                with suppress(psutil.Error):
                    process = psutil.Process(int(pid))
                    if re.search(title, " ".join(process.cmdline())):
                        found.append(process)
        with suppress(psutil.Error, IndexError):
            rng.choice(found).send_signal(signal.SIGKILL)
            return True
        return False

    def write_cluster_file(self, workers):
        """The shipped file, with only the user's fields filled in."""
        text = (CHECKOUT / "cluster.yaml").read_text()
        for blank, value in {
            "YOUR_HEAD_ADDRESS": ADDRESSES["head"],
            "worker_ips: []": f"worker_ips: [{', '.join(ADDRESSES[host] for host in workers)}]",
            "YOUR_SSH_USER": "root",
            "~/.ssh/graffiti_cluster": str(self.folder / "key"),
        }.items():
            assert blank in text
            text = text.replace(blank, value)
        (self.folder / "cluster.yaml").write_text(text)

    def _namespace(self, host):
        return f"{self._prefix}-{host}"

    def _write_files(self):
        folder = self.folder
        for key in ("key", "host_key"):
            sh(f"ssh-keygen -q -t ed25519 -N '' -f {folder / key}")
        (folder / "ray_wrapper.py").write_text(RAY_WRAPPER)
        (folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")
        names = "".join(f"{address} {host}\n" for host, address in ADDRESSES.items())
        (folder / "hosts").write_text(f"127.0.0.1 localhost\n{names}")
        users = Path("/etc/passwd").read_text()
        (folder / "passwd").write_text(
            re.sub(r"(?m)^(root:(?:[^:]*:){4})[^:]*", rf"\1{HOME}", users)
        )
        (folder / "bin").mkdir()
        for name in ("python3", "python3.14"):
            (folder / "bin" / name).symlink_to(Path(sys.executable).resolve())

    def _make_home(self, host):
        self.home(host).mkdir(parents=True)
        (self.folder / host / "tmp").mkdir()
        # Without this file a head asks the cloud metadata addresses where it runs.
        (self.home(host) / "ray_bootstrap_config.yaml").write_text("{}")
        python = sys.executable if host == "launcher" else "~/graffiti/venv/bin/python"
        blas = "".join(f" {k}={v}" for k, v in os.environ.items() if k.startswith("OPENBLAS_"))
        (self.home(host) / ".bashrc").write_text(
            f"export PATH={self.folder}/bin:/usr/sbin:/usr/bin:/sbin:/bin{blas}\n"
            f"export RAY_TMPDIR=/mnt/tmp TMPDIR=/mnt/tmp HOST_IP={ADDRESSES[host]}\n"
            "export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/\n"
            "export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0\n"
            f"export PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_FIND_LINKS={self._wheels}\n"
            "export PIP_DISABLE_PIP_VERSION_CHECK=1\n"
            f'ray() {{ {python} {self.folder}/ray_wrapper.py "$@"; }}\n'
        )

    def _make_network(self):
        switch = self._namespace("launcher")
        for host in ADDRESSES:
            sh(f"ip netns add {self._namespace(host)}")
            sh(f"ip -n {self._namespace(host)} link set lo up")
        sh(f"ip -n {switch} link add bridge0 up type bridge")
        sh(f"ip -n {switch} addr add {ADDRESSES['launcher']}/24 dev bridge0")
        for host, address in list(ADDRESSES.items())[1:]:
            inside = self._namespace(host)
            sh(f"ip -n {switch} link add {host} type veth peer name eth0 netns {inside}")
            sh(f"ip -n {switch} link set {host} master bridge0 up")
            sh(f"ip -n {inside} addr add {address}/24 dev eth0")
            sh(f"ip -n {inside} link set eth0 up")
