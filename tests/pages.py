"""Runs the examples on a page of the docs."""

import re
import subprocess


def follow(project, text):
    """A block that starts with `# NAME` is a file, and any other in sh is run. `# prints:` gives its last line."""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if name := re.match(r"# (\S+)\n", block):
            project.write(name[1], block)
        elif language == "sh":
            options = {"cwd": project.folder, "env": project.env, "capture_output": True, "text": True}
            done = subprocess.run(["sh", "-ec", block], timeout=180, **options)
            assert done.returncode == 0, done.stderr
            if expected := re.search("# prints: (.*)", block):
                assert done.stdout.splitlines()[-1] == expected[1]
