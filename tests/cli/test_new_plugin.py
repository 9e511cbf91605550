import os
import subprocess
import sys

import pytest

from funcprobe.cli import main


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("options", "question", "answer"),
    [
        ([], "fp.check(lambda x: (x // 1)/(1 + x*x), 'my-own', pieces=2, domain=(0, 9)).decision", "reject"),
        (
            ["--estimator"],
            "round(fp.linearity(lambda x: x[:, 0], 5, method='my-own', rng=0).share, 1)",
            "1.0",
        ),
    ],
)
def test_the_package_installs_passes_its_tests_and_serves_a_question(options, question, answer, tmp_path):
    assert main(["new-plugin", "my-own", "--directory", str(tmp_path), *options]) == 0
    package, site = tmp_path / "funcprobe-my-own", tmp_path / "site"
    python(
        "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target", site, package
    )
    installed = {**os.environ, "PYTHONPATH": str(site)}
    assert python("-c", f"import funcprobe as fp; print({question})", env=installed).strip() == answer
    python("-m", "pytest", "-q", cwd=package)


@pytest.mark.parametrize("name", ["../up", "two words", "3d", "", "constant", "plugins", "x"])
def test_a_bad_name_writes_nothing(name, tmp_path):
    assert main(["new-plugin", name, "--directory", str(tmp_path)]) == 2
    assert not list(tmp_path.iterdir())


def test_an_existing_folder_is_left_alone(tmp_path):
    (tmp_path / "funcprobe-mine").mkdir()
    assert main(["new-plugin", "mine", "--directory", str(tmp_path)]) == 2
    assert not list((tmp_path / "funcprobe-mine").iterdir())
