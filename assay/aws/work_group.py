"""Whether Assay can build in a workgroup that the stack did not make."""

from assay.aws.account import Account
from assay.output.errors import CannotRun

_ENGINE = "Athena engine version 3"


def check(account: Account, name: str, *, is_limit_given: bool) -> list[str]:
    """Refuse one that cannot serve, and return warnings about one that can."""
    group = account.client("athena").get_work_group(WorkGroup=name)["WorkGroup"]
    settings = group.get("Configuration", {})
    engine = settings.get("EngineVersion", {}).get("EffectiveEngineVersion", "an unknown engine")
    location = settings.get("ResultConfiguration", {}).get("OutputLocation")
    if group.get("State") == "DISABLED":
        fault = "is turned off. Turn it on"
    elif engine != _ENGINE:
        fault = f"runs {engine}, and Assay needs {_ENGINE}. Name one that runs that"
    elif settings.get("ManagedQueryResultsConfiguration", {}).get("Enabled"):
        fault = (
            "has managed results, so it refuses a query that says where its results go, as each "
            "role's does. Make its results `Customer managed`"
        )
    elif location and settings.get("EnforceWorkGroupConfiguration"):
        fault = (
            f"forces all results and seeds into {location}, where a pull request could change "
            "production's. Turn off its `Override client-side settings`"
        )
    else:
        return _warnings(name, settings.get("BytesScannedCutoffPerQuery"), is_limit_given)
    raise CannotRun(f"the workgroup {name} {fault}, or use the stack's own with --work-group ''.")


def _warnings(name: str, cutoff: int | None, is_limit_given: bool) -> list[str]:
    if cutoff and not is_limit_given:
        return []
    limit = f"stops a query at {cutoff / 1e9:g} GB" if cutoff else "lets a query scan any amount"
    return [
        f"The workgroup {name} {limit}, and --scan-limit-gb does not reach it. "
        "Set its per-query data limit in Athena's console."
    ]
