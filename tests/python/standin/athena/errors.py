"""The two moments at which Athena says no."""


class RefusedError(Exception):
    """StartQueryExecution rejects the statement."""


class FailedError(Exception):
    """The query starts, and ends as FAILED."""
