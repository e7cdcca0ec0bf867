"""Save each bundled exercise's certificates in the given folder, and have a new process replay them."""

import json
import subprocess
import sys
from pathlib import Path

from symbayes import exercises
from symbayes.discovery import bundled

count = 0
for sheet in exercises.load([bundled()]):
    for exercise in sheet.exercises:
        verdicts = sheet.solve(exercise).verdicts
        path = Path(sys.argv[1], f"{exercise.name}.json")
        path.write_text(json.dumps([verdict.certificate() for verdict in verdicts]))
        command = [sys.executable, "-m", "symbayes", "recheck", str(path), "--format", "json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        replayed = [each["status"] for each in json.loads(done.stdout)["verdicts"]] if done.stdout else done.stderr
        if replayed != [verdict.status for verdict in verdicts]:
            sys.exit(f"{exercise.name} replays as {replayed}")
        count += len(verdicts)
print(f"{count} certificates replayed")
sys.exit(count == 0)
