"""Corrects moto's S3."""

from moto.iam.access_control import PermissionResult
from moto.s3.models import FakeBucket


def install() -> None:
    # moto applies bucket policies without their conditions, so a TLS-only one denies everything.
    FakeBucket.get_permission = lambda *_args, **_kwargs: PermissionResult.NEUTRAL
