"""When .ci/slurm declines. CI runs the script itself."""

import os
import subprocess

from projects import ROOT


def test_a_configuration_that_the_script_did_not_write_is_left_alone(tmp_path):
    conf = tmp_path / "slurm.conf"
    conf.write_text("ClusterName=ours\n")
    script = (ROOT / ".ci" / "slurm").read_text()
    assert script.count("/etc/slurm/slurm.conf") == 1
    script = script.replace("/etc/slurm/slurm.conf", str(conf)).replace("/run/slurm", str(tmp_path / "run"))
    ran = subprocess.run(["bash", "-c", script], env={"PATH": os.defpath}, capture_output=True, text=True)
    assert ran.returncode == 77
    assert "this script did not write it" in ran.stderr
    assert conf.read_text() == "ClusterName=ours\n"
