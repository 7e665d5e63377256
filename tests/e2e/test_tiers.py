"""The lint check that holds the folders of src/ to their order."""

import subprocess
import sys

import pytest
from conftest import ROOT

TABLE = "| Tier | Folder | Job |\n| --- | --- | --- |\n| Low | `base` | x |\n| | `net` | x |\n| High | `load` | x |\n"


@pytest.mark.parametrize(
    ("file", "include", "fault"),
    [
        ("load/a.cpp", '"base/time.hpp"', ""),
        ("net/a.cpp", "<boost/beast/http.hpp>", ""),
        ("base/a.hpp", '"net/url.hpp"', "src/base/a.hpp:2: base may not include net/url.hpp"),
        ("net/deep/a.cpp", "<load/plan.hpp>", "src/net/deep/a.cpp:2: net may not include load/plan.hpp"),
        ("base/a.cpp", '"base/../load/plan.hpp"', "base may not include"),
        ("load/a.cpp", "<boost/beast/http.hpp>", "only net includes"),
        ("extra/a.cpp", '"base/time.hpp"', "src/extra: no row"),
    ],
)
def test_a_folder_includes_only_from_above(tmp_path, file, include, fault):
    for name, text in {"docs/architecture.md": TABLE, f"src/{file}": f"// x\n#include {include}\n"}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, ROOT / "scripts/lib/tiers.py", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == bool(fault)
    assert fault in done.stderr
