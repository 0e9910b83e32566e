"""The exposure of our services, as docs/reference/security.md gives it. The scenario `confinement` has them at work."""

import re
import subprocess

import pytest
from conftest import BUILD, CHECKOUT

SERVICES = {path.name: path for folder in ("units", "src") for path in (BUILD / folder).rglob("*.service")}
DOCUMENTED = dict(
    re.findall(r"(?m)^\| `(\S+\.service)` \| (\d\.\d) \|", (CHECKOUT / "docs/reference/security.md").read_text())
)


def test_each_service_is_documented():
    assert SERVICES.keys() == DOCUMENTED.keys()


@pytest.mark.parametrize("name", sorted(SERVICES))
def test_exposure(name):
    # Versions of systemd weigh a little differently.
    threshold = round(float(DOCUMENTED[name]) * 10) + 1
    command = ["systemd-analyze", "security", "--offline=true", f"--threshold={threshold}", SERVICES[name]]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and "Overall exposure" in result.stdout, result.stdout + result.stderr


def test_the_old_crons_jobs_are_not_confined():
    """crontimer.service may inherit their cgroup. ProtectClock= and PrivateDevices= imply a device policy."""
    on_cgroup = r"(?m)^(IPAddress|Device|Memory(Max|High)|TasksMax|ProtectClock|PrivateDevices)"
    assert not re.search(on_cgroup, SERVICES["crontimer.service"].read_text())
