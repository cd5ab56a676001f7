"""Starts Belay and the scripted model, and runs schemathesis on them.

Only for `go run ./build fuzz-api`, which confines it: generated requests write
files and run commands.
"""

import json
import os
import pathlib
import random
import subprocess
import sys

import requests
import schemathesis
from schemathesis.cli import schemathesis as main

WORK = pathlib.Path("/scratch/work")
WORK.mkdir()
(WORK / "AGENTS.md").write_text("Be brief.\n")
subprocess.run("git init -q && git add . && git -c user.name=n -c user.email=e commit -qm start", shell=True, cwd=WORK, check=True)


def start(*command):
    process = subprocess.Popen(command, cwd=WORK, env=os.environ | {"BELAY_KEYRING": "off", "npm_config_offline": "true"}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    return process, process.stdout.readline().strip()


model, model_url = start("serve")
belay, greeting = start("belay", "serve", "--json")
server = json.loads(greeting)
authorization = "Bearer " + server["token"]


def call(method, path, body=None):
    return requests.request(method, server["url"] + "/api/v1" + path, json=body, headers={"Authorization": authorization}, timeout=60).json()


def furnish():
    """Makes one of everything, and returns the real values of parameters by name."""
    write = {"call": "write_file", "args": {"path": "a.txt", "content": str(random.random())}}
    requests.post(model_url + "/script", json=[write, {"say": "Done."}] * 50, timeout=60)
    call("POST", "/providers", {"name": "scripted", "base_url": model_url, "model": "m"})
    call("PATCH", "/settings", {"model": "scripted:m"})
    here = {"workspace": str(WORK)}
    sessions = [
        call("POST", "/sessions", here | {"text": "Write", "permissions": "ask"}),
        call("POST", "/sessions", here | {"text": "Write", "permissions": "full"}),
        call("POST", "/goals", here | {"objective": "Write", "permissions": "full", "checks": ["test -f a.txt"], "rounds": 2, "worktree": random.random() < 0.5}),
    ]
    call("POST", "/memories", {"scope": "user", "title": "Tabs", "content": str(random.random())})
    call("POST", "/schedules", {"task": here | {"message": "Write"}, "timing": {"cron": "@yearly"}})
    ids = [s["session_id"] for s in sessions]
    moments = [f"{id}-{at}" for id in ids for at in ("now", 1, 5)]
    return {
        "sessions": ids, "session": ids, "checkpoints": moments, "from": moments, "to": moments,
        "workspace": [str(WORK)], "model": ["scripted:m"], "base_url": [model_url], "path": ["a.txt", "AGENTS.md"], "providers": ["scripted"],
        "memories": [m["id"] for m in call("GET", "/memories")["items"]],
        "schedules": [s["id"] for s in call("GET", "/schedules")["schedules"]],
        "questions": [q["id"] for q in call("GET", "/questions")["questions"]],
    }


real, sent = furnish(), 0
# What the file system and the parsers refuse, and random text seldom is.
AWKWARD = ["a\0b", "a" * 300, "a/" * 3000, "AGENTS.md/a", str(WORK / "AGENTS.md"), "..", "/usr", "/dev/null", "-a", "~", " ", "[", "9" * 20]


@schemathesis.hook
def before_call(context, case, kwargs):
    """Puts real values into most requests, so that they get past the first look-up."""
    global real, sent
    if (sent := sent + 1) % 300 == 0:
        real = furnish()
    for values in case.path_parameters, case.query, case.body:
        for name in values if isinstance(values, dict) else ():
            choices = real.get(case.path.split("/")[3] if values is case.path_parameters and name != "message" else name)
            if isinstance(values[name], str) and values is not case.path_parameters and random.random() < 0.15:
                values[name] = random.choice(AWKWARD)
            elif choices and random.random() < 0.8:
                values[name] = random.choice(choices)


@schemathesis.check
def no_internal_error(context, response, case):
    # 502 is Belay's word for a model's server that cannot be reached.
    assert response.status_code < 500 or response.status_code == 502, f"status {response.status_code}"


main([
    "run", "/openapi.json", "--url", server["url"], "--header", "Authorization: " + authorization,
    "--checks", "no_internal_error,status_code_conformance,content_type_conformance,response_schema_conformance",
    "--exclude-operation-id", "watch",  # a stream with no end
    "--continue-on-failure", "--no-shrink", "--suppress-health-check", "all", "--warnings", "off", *sys.argv[1:],
])
