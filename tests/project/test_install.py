import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_works_outside_the_checkout(tmp_path):
    python = [sys.executable, "-m"]
    subprocess.run([*python, "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    subprocess.run([*python, "pip", "--python", home, "install", "--no-deps", "--no-index", wheel], check=True)
    # Lends it our dependencies. A folder that is named in a .pth file does not bring its own .pth files along.
    [site_packages] = home.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    script = (
        "bayesopt init && bayesopt run search.yaml && python -m bayesopt_cli report search.yaml && "
        "python -c 'import bayesopt_cli; print(bayesopt_cli.__file__)'"
    )
    env = os.environ | {"PATH": f"{home / 'bin'}{os.pathsep}{os.defpath}"}
    done = subprocess.run(script, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Best: trial")
    assert Path(done.stdout.splitlines()[-1]).is_relative_to(site_packages)
