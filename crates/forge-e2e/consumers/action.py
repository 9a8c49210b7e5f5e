"""Runs a composite action's steps as GitHub's runner does, and prints the result: action.py FOLDER NAME=VALUE..."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

folder = Path(sys.argv[1])
action = yaml.safe_load((folder / "action.yml").read_text())
values = {"github.event.pull_request.base.sha": ""}


def expand(text):
    return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: values.get(found[1], ""), text)


values |= {f"inputs.{name}": expand(it["default"]) for name, it in action["inputs"].items()}
values |= {f"inputs.{name}": value for name, value in (it.split("=", 1) for it in sys.argv[2:])}
scratch = Path(tempfile.mkdtemp(dir=Path.home()))
files = {name: scratch / name for name in ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"]}
for file in files.values():
    file.touch()
log, status = "", 0
for step in action["runs"]["steps"]:
    assert step["shell"] == "bash" and "${{" not in step["run"], "no input may become part of a script"
    path = os.pathsep.join(files["GITHUB_PATH"].read_text().splitlines() + [os.environ["PATH"]])
    own = {name: expand(value) for name, value in step.get("env", {}).items()}
    env = os.environ | files | own | {"GITHUB_ACTION_PATH": folder, "RUNNER_TEMP": scratch, "PATH": path}
    (scratch / "step.sh").write_text(step["run"])
    shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", scratch / "step.sh"]
    ran = subprocess.run(shell, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    log, status = log + ran.stdout, ran.returncode
    for line in files["GITHUB_OUTPUT"].read_text().splitlines():
        name, value = line.split("=", 1)
        values[f"steps.{step.get('id')}.outputs.{name}"] = value
    if status:
        break
outputs = {name: expand(it["value"]) for name, it in action["outputs"].items()}
print(json.dumps({"status": status, "log": log, "outputs": outputs, "summary": files["GITHUB_STEP_SUMMARY"].read_text()}))
