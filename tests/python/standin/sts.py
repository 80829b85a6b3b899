"""Lets a test tell which role a call was made as."""

from typing import Any

from moto.sts.models import AssumedRole

from standin.control import role_key


def install() -> None:
    original = AssumedRole.__init__

    def with_the_roles_key(role: AssumedRole, *args: Any, **kwargs: Any) -> None:
        original(role, *args, **kwargs)
        role.access_key_id = role_key(role.role_arn)

    AssumedRole.__init__ = with_the_roles_key
