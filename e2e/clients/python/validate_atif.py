"""Has Harbor's validator check each ATIF document in a folder, and prints how many there are."""

import sys
from pathlib import Path

from harbor.utils.trajectory_validator import TrajectoryValidator

documents = sorted(Path(sys.argv[1]).glob("*.json"))
validator = TrajectoryValidator()
for document in documents:
    if not validator.validate(document):
        sys.exit(f"{document}: {validator.get_errors()}")
print(len(documents))
