"""A plain-text agent for a small model: `agent.py MODEL SEED TALLY GOAL`.

The file TALLY gets a line for each start, reply and failure, and so tells a start its number.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

TURNS = 4
LONGEST_OUTPUT = 200
CONFINE = Path(__file__).with_name("confine.sh")
OPENING = [
    (
        "system",
        "You do tasks in a Linux shell. Reply with one line: a command, or that you are done.",
    ),
    ("user", "Task: Create the empty file a.txt."),
    ("assistant", "Action: shell: touch a.txt"),
    ("user", "Observation: exit code 0"),
    ("assistant", "Final Answer: done"),
]
# Small models often fall back on a fence.
COMMAND = re.compile(
    r"```\w*\n(.+?)```|^Action: *(?:shell:)? *`?([^`\n]+)", re.DOTALL | re.MULTILINE
)

model, seed, tally, goal = sys.argv[1:]


def count(**entry):
    with open(tally, "a") as file:
        print(json.dumps(entry), file=file)


def ask(messages, seed):
    body = {
        "model": model,
        "messages": [{"role": role, "content": text} for role, text in messages],
        "seed": seed,
        "temperature": 0.7,
        "max_tokens": 60,
        "stop": ["Observation:"],
    }
    key = os.environ["OPENAI_API_KEY"]
    headers = {"content-type": "application/json", "authorization": f"Bearer {key}"}
    url = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=600) as response:
        reply = json.load(response)
    usage = reply["usage"]
    count(reply={"input": usage["prompt_tokens"], "output": usage["completion_tokens"]})
    return reply["choices"][0]["message"]["content"] or ""


def observe(command):
    with tempfile.TemporaryFile() as output:
        ended = subprocess.run(["sh", CONFINE, command], stdout=output, stderr=output, check=False)
        output.seek(0)
        text = output.read(LONGEST_OUTPUT).decode(errors="replace")
    return f"Observation: exit code {ended.returncode}\n{text}".strip()


def work(first_seed):
    messages = [*OPENING, ("user", f"Task: {goal}")]
    for turn in range(TURNS):
        reply = ask(messages, first_seed + turn)
        found = COMMAND.search(reply)
        if not found:
            return
        messages += [("assistant", reply.strip()), ("user", observe(found[1] or found[2]))]


count(start={})
starts = sum("start" in json.loads(line) for line in Path(tally).read_text().splitlines())
try:
    work(int(seed) + starts * TURNS)
except urllib.error.HTTPError as error:
    said = error.read().decode(errors="replace")
    is_stopped = error.code < 500 and "Wakeline" in said
    if not is_stopped:
        count(failure=f"{error}: {said}")
except (OSError, LookupError, ValueError) as error:
    count(failure=repr(error))
