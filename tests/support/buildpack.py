"""What Google's build does to a function's source, by its buildpack's code."""

import os
import re
import subprocess
import sys

from tests.support.functions import ROOT

FILE_TIME = 315532801


def build(source):
    """Compiles it with the variables that Terraform gives the build, and then resets every file's time."""
    terraform = (ROOT / "infra/modules/sohri/functions.tf").read_text()
    build_config = terraform.partition("build_config {")[2].partition("service_config {")[0]
    env = dict(re.findall(r'([A-Z_]+) = "(\w+)"', build_config))
    subprocess.run([sys.executable, "-m", "compileall", "-f", "-q", "."], cwd=source, env=env, check=True)
    for path in source.rglob("*"):
        os.utime(path, (FILE_TIME, FILE_TIME))
