"""A real headless Firefox with a profile of its own, driven through Marionette on loopback."""

import json
import os
import shutil
import socket
import subprocess

from tests.support.cli import wait_for

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
OFFLINE = {
    "marionette.port": 0,  # any free one, which it writes into the profile
    # Whatever is not switched off below goes to a port of loopback where nothing listens.
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
MODULES = "".join(
    f'const {{ {name} }} = ChromeUtils.importESModule("resource://gre/modules/{name}.sys.mjs");'
    for name in ("BookmarkJSONUtils", "BookmarkHTMLUtils")
)


class Firefox:
    def __init__(self, profile):
        self._profile = profile

    def __enter__(self):
        # Bound and never listening, so that the port is ours and refuses every connection.
        self._dead_end = socket.socket()
        self._dead_end.bind(("127.0.0.1", 0))
        port = self._dead_end.getsockname()[1]
        settings = OFFLINE | {"network.proxy.http_port": port, "network.proxy.ssl_port": port}
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items())
        (self._profile / "user.js").write_text("".join(lines))
        options = "--headless", "--no-remote", "--marionette", "--remote-allow-system-access"
        self._process = subprocess.Popen(
            [PROGRAM, *options, "--profile", self._profile],
            env=os.environ | {"HOME": str(self._profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            announced = self._profile / "MarionetteActivePort"
            port = wait_for(lambda: announced.exists() and announced.read_text().strip())
            self._socket = socket.create_connection(("127.0.0.1", int(port)), timeout=120)
            self._stream = self._socket.makefile("rb")
            self._receive()  # its greeting
            self._call("WebDriver:NewSession")
            self._call("Marionette:SetContext", value="chrome")
        except BaseException:
            self._process.kill()
            raise
        return self

    def __exit__(self, *error):
        self._process.terminate()
        self._process.wait()
        for each in (self._stream, self._socket, self._dead_end):
            each.close()

    def restore(self, path):
        """What Import and Backup > Restore does."""
        self._await("BookmarkJSONUtils.importFromFile(arguments[0], {replace: true})", path)

    def import_html(self, path):
        self._await("BookmarkHTMLUtils.importFromFile(arguments[0], {replace: false})", path)

    def back_up(self, path):
        compress = json.dumps(path.suffix == ".jsonlz4")
        self._await(f"BookmarkJSONUtils.exportToFile(arguments[0], {{compress: {compress}}})", path)
        return path

    def _await(self, promise, path):
        script = f"{MODULES} return {promise}.then(() => null);"
        self._call("WebDriver:ExecuteScript", script=script, args=[str(path)])

    def _call(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self._socket.sendall(b"%d:%b" % (len(message), message))
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))
