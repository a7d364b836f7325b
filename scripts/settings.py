from pathlib import Path
from typing import Any

from vopo.files import save, write_json


def main(content: Any, file: Path) -> None:
    (write_json if file.suffix == ".json" else save)(file, content)
