"""Finding the project's dbt profile. Importing dbt for this would add two seconds to a query."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from jinja2 import TemplateError
from jinja2.sandbox import SandboxedEnvironment

from assay.output.errors import CannotRun


@dataclass(frozen=True)
class Target:
    name: str
    settings: dict[str, Any]
    is_default: bool = False
    """Whether it was left to dbt's own choice."""

    def get(self, key: str, default: str = "") -> str:
        return rendered(self.settings.get(key, default))

    def nested(self, key: str) -> dict[str, str]:
        return {name: rendered(value) for name, value in (self.settings.get(key) or {}).items()}


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = yaml.safe_load(file)
    except yaml.YAMLError as error:
        raise CannotRun(f"{path.name} is not valid YAML: {error}") from error
    return content if isinstance(content, dict) else {}


def rendered(value: object) -> str:
    """A setting with its `env_var` calls filled in."""
    jinja = SandboxedEnvironment()
    jinja.filters |= dict.fromkeys(["as_text", "as_number", "as_bool", "as_native"], str)
    try:
        return jinja.from_string(str(value)).render(env_var=_env_var)
    except TemplateError as error:
        raise CannotRun(f"profiles.yml: cannot read {value}: {error}") from error


def _env_var(name: str, default: str | None = None) -> str:
    value = os.environ.get(name, default)
    if value is None:
        raise CannotRun(f"profiles.yml needs the environment variable {name}. Set it.")
    return value


def profiles_file(root: Path) -> Path:
    """The file that dbt would read."""
    if chosen := os.environ.get("DBT_PROFILES_DIR"):
        return Path(chosen).absolute() / "profiles.yml"
    own = root / "profiles.yml"
    return own if own.exists() else Path.home() / ".dbt" / "profiles.yml"


def ensure_profile(root: Path, profile: str) -> None:
    """Copy the example into place, unless the user already has this profile."""
    found, own, example = profiles_file(root), root / "profiles.yml", root / "profiles.yml.example"
    if (
        not (found.exists() and profile in read_yaml(found))
        and example.exists()
        and not own.exists()
    ):
        shutil.copyfile(example, own)


def find_target(root: Path, profile: str, name: str | None) -> Target:
    path = profiles_file(root)
    entry = read_yaml(path).get(profile) if path.exists() else None
    if not isinstance(entry, dict):
        raise CannotRun(
            f"{path} has no profile called {profile}. Copy it from profiles.yml.example."
        )
    outputs = entry.get("outputs") or {}
    is_default = name is None
    name = name or os.environ.get("DBT_TARGET") or rendered(entry.get("target", "default"))
    if name not in outputs:
        is_stock = name in ("dev", "ci", "prod")
        raise CannotRun(
            f"{path.name} has no target called {name}. It has: {', '.join(outputs)}."
            + (f" Copy {name} from profiles.yml.example." if is_stock else "")
        )
    return Target(name, outputs[name], is_default)
