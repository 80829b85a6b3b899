"""Finding the delivery that a user means."""

import re
from collections.abc import Sequence

from assay.output.errors import CannotRun
from glue_ingest.bronze.manifest import Manifest


def find_delivery(manifests: Sequence[Manifest], name: str) -> Manifest:
    """By id, or by as much of its path as is needed. A path stands for its latest delivery."""
    for manifest in manifests:
        if manifest.delivery_id == name:
            return manifest

    latest = {f"{m.dataset}/{m.source_file}": m for m in manifests}
    in_inbox = re.sub(r"^(\./)?(.*/)?inbox/", "", name)
    found = (
        [m for m in latest.values() if m.source_file == name]
        or [m for path, m in latest.items() if path == in_inbox]
        or [m for path, m in latest.items() if path.endswith(f"/{name}")]
    )
    if len(found) == 1:
        return found[0]
    if found:
        choices = ", ".join(f"{m.delivery_id} ({m.dataset}/{m.source_file})" for m in found[:10])
        raise CannotRun(f"{name} could be any of {choices}. Give the id.")
    raise CannotRun(
        f"no delivery has the id or file name {name}. To list them: "
        'assay query "select delivery_id, source_file, status from dq_deliveries"'
    )
