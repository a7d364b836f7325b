"""Where the Snakefile and its folders are: inside an installed wheel, or at the top of a clone."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parent
APP = LIBRARY / "_app" if (LIBRARY / "_app").is_dir() else LIBRARY.parents[1]
SCRIPTS = APP / "scripts"
