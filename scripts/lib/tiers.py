"""Holds each folder of src/ to the table in docs/architecture.md: it includes only from the rows above its own."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = Path("docs/architecture.md")
# Libraries that one folder wraps for all the others.
HOMES = {"boost/beast": "net", "liburing": "net", "sqlite3": "store", "libpq-fe": "store", "CLI/": "cli"}


def faults(root: Path) -> Iterator[str]:
    order = re.findall(r"^\|[\w ]*\| `(\w+)` \|", (root / TABLE).read_text(), re.MULTILINE)
    for folder in sorted(path for path in (root / "src").iterdir() if path.is_dir()):
        if folder.name not in order:
            yield f"src/{folder.name}: no row in {TABLE}; add one below every folder that it includes"
            continue
        allowed = order[: order.index(folder.name) + 1]
        for file in sorted(folder.rglob("*.[ch]pp")):
            for number, line in enumerate(file.read_text().splitlines(), 1):
                if not (include := re.match(r'\s*#\s*include\s*([<"])([^>"]+)', line)):
                    continue
                where, name = f"{file.relative_to(root)}:{number}", include[2]
                target = name.split("/")[0]
                if (include[1] == '"' or target in order) and (target not in allowed or ".." in name):
                    yield f"{where}: {folder.name} may not include {name}; move what both need to a row above both"
                for library, home in HOMES.items():
                    if name.startswith(library) and folder.name != home:
                        yield f"{where}: only {home} includes <{name}>; use what it offers"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1])))
    sys.exit("\n".join(found) or None)
