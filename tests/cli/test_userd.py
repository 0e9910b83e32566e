"""crontimer-userd, on a socket pair. The scenario `act` has it behind its socket."""

import json
import os
import socket
import struct
import subprocess

import pytest
from conftest import BUILD


@pytest.mark.skipif(os.geteuid() != 0, reason="this needs root")
def test_a_caller_with_uid_0_is_refused():
    ours, theirs = socket.socketpair()
    with ours, theirs, ours.makefile("rb") as reply:
        subprocess.run([BUILD / "src/userd/crontimer-userd"], stdin=theirs, check=True, timeout=60)
        status, length = struct.unpack("II", reply.read(8))
        assert (status, json.loads(reply.read(length))) == (1, {"messages": ["crontimer-user.socket is not for root."]})
