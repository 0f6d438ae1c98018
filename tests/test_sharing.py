"""The recipe of docs/sharing.md, up to the proxy itself."""

import re
import sys
from http.client import HTTPConnection

from tests import manual
from tests.dashboard import is_listening, serving
from tests.needs import ROOT, free_port

BLOCKS = manual.blocks(ROOT / "docs" / "sharing.md")


def handshake(port, host):
    """The status of the request with which a page opens its session."""
    headers = {"Host": host, "Origin": f"https://{host}", "Connection": "Upgrade", "Upgrade": "websocket"}
    headers |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", "/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def test_the_dashboard_takes_what_the_proxy_sends_and_no_other_host(tmp_path, monkeypatch):
    (proxy,) = (block.text for block in BLOCKS if block.language == "caddyfile")
    (command,) = (
        each for block in BLOCKS for each in block.commands if "STREAMLIT_SERVER_ALLOWED_HOSTS" in each.settings
    )
    words, port = command.words.copy(), free_port()
    place = words.index("--port") + 1
    assert re.search(rf"basicauth {{[^}}]+}}\s+reverse_proxy 127\.0\.0\.1:{words[place]}\s", proxy)

    words[place] = str(port)
    for name, value in (command.settings | {"PYTHONPATH": str(ROOT)}).items():
        monkeypatch.setenv(name, value)
    with serving([sys.executable, "-m", *words], port, tmp_path):
        assert handshake(port, proxy.split()[0]) == 101
        assert handshake(port, "other.example.org") == 403
        assert not is_listening("127.0.0.2", port), "that would be a way around the password"
