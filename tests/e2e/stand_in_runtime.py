"""Stands for docker, apptainer, or srun with Pyxis. Like them, it lets in only the variables that it is told to."""

import json
import os
import sys

calls, program, real, *words = sys.argv[1:]
with open(calls, "a") as record:
    record.write(json.dumps([program, *words]) + "\n")

env = {"PATH": os.defpath}
if program == "srun":
    os.execv(real, [real, *(word for word in words if not word.startswith(("--container-", "--no-container-")))])
elif program == "apptainer":
    prefix = "APPTAINERENV_"
    env |= {name.removeprefix(prefix): value for name, value in os.environ.items() if name.startswith(prefix)}
elif words[0] == "exec":
    name = words[words.index("--env") + 1]
    env[name] = os.environ[name]
elif words[0] == "rm":
    sys.exit()
elif "absent" in words:
    sys.exit("Unable to find image 'absent:latest' locally")
os.execve("/bin/sh", ["/bin/sh", *words[-2:]], env)
