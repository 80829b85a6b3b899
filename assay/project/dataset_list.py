"""Adding a name to `assay_datasets`, with the rest of dbt_project.yml left as it was written."""

import yaml

from assay.output.errors import CannotRun
from assay.project.yaml_editor import with_item

_KEY = "assay_datasets"


def with_dataset(text: str, name: str) -> str:
    """The text of dbt_project.yml, with the dataset listed."""
    before = yaml.safe_load(text)
    variables = before.get("vars") or {}
    listed = variables.get(_KEY) or []
    if isinstance(listed, list):
        if name in listed:
            return text
        body = text.removeprefix("\ufeff")
        edited = text.removesuffix(body) + with_item(body, "vars", _KEY, name)
        wanted = before | {"vars": variables | {_KEY: [*listed, name]}}
        if _parsed(edited) == wanted:
            return edited
    raise CannotRun(
        f"dbt_project.yml: `vars: {_KEY}` is not a plain list, so {name} cannot be added to it. "
        f"Write it as a list, or add {name} yourself, and try again."
    )


def _parsed(text: str) -> object:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return None
