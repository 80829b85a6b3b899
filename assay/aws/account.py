"""An Athena target's credentials, and the names of what its stack holds."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import boto3
import botocore.session
from botocore import credentials
from botocore.exceptions import ClientError, NoCredentialsError, NoRegionError

from assay.output.errors import CannotRun
from glue_ingest.bronze.clients import make_client
from glue_ingest.bronze.s3 import S3Store

# Each environment variable, by the output of the stack that it holds.
VARIABLES = {
    "BronzeBucket": "ASSAY_BRONZE_BUCKET",
    "SilverBucket": "ASSAY_SILVER_BUCKET",
    "GoldBucket": "ASSAY_GOLD_BUCKET",
    "AssetsBucket": "ASSAY_ASSETS_BUCKET",
    "WorkGroup": "ASSAY_WORK_GROUP",
    "GlueJob": "ASSAY_GLUE_JOB",
}
# What a bucket's name has room for, beside its layer, the account and the region.
_LONGEST_NAME = 26


class Target(Protocol):
    """A target of the dbt profile."""

    @property
    def name(self) -> str: ...
    @property
    def settings(self) -> dict[str, Any]: ...
    def get(self, key: str, default: str = "") -> str: ...
    def nested(self, key: str) -> dict[str, str]: ...


@dataclass
class Account:
    project: str
    target: Target
    prefix: str = ""
    """Where in the bronze and assets buckets a smoke test keeps its files."""
    _clients: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The project's name as AWS resources can have it."""
        name = "-".join(re.findall("[a-z0-9]+", self.project.lower()))
        if len(name) <= _LONGEST_NAME:
            return name
        return name[: _LONGEST_NAME - 6] + hashlib.sha256(name.encode()).hexdigest()[:6]

    @property
    def stack_name(self) -> str:
        return f"assay-{self.name}"

    @property
    def region(self) -> str:
        return str(self.session.region_name)

    def client(self, service: str) -> Any:
        if service not in self._clients:
            self._clients[service] = make_client(self.session, service)
        return self._clients[service]

    def store(self, bucket: str, prefix: str = "") -> S3Store:
        """`bucket` is an output of the stack."""
        return S3Store(self.output(bucket), self.prefix + prefix, self.client("s3"))

    def prepare(self) -> None:
        """Fail now without credentials, and set the variables that dbt will ask for."""
        self.session.get_credentials().get_frozen_credentials()
        if os.environ.get("ASSAY_STACK", self.stack_name) != self.stack_name:
            # This shell has another project's variables.
            os.environ.update(self.variables())
        for output, variable in VARIABLES.items():
            is_in_project_file = output == "GoldBucket" and self.target.name == "prod"
            if is_in_project_file or variable in str(self.target.settings):
                self.output(output)

    def output(self, name: str) -> str:
        """From the environment, so that a project can also run on resources made another way."""
        if not os.environ.get(VARIABLES[name]):
            for variable, value in self.variables().items():
                os.environ[variable] = os.environ.get(variable) or value
        return os.environ[VARIABLES[name]]

    def variables(self) -> dict[str, str]:
        outputs = self.outputs()
        where = {"AWS_REGION": self.region, "ASSAY_STACK": self.stack_name}
        return where | {variable: outputs[name] for name, variable in VARIABLES.items()}

    def outputs(self) -> dict[str, str]:
        found = (self.stack() or {}).get("Outputs")
        if not found:
            raise CannotRun(
                f"the stack {self.stack_name} is not deployed in {self.region} of this account. "
                "Run `assay aws deploy`, or set AWS_PROFILE and AWS_REGION to where it is."
            )
        return {output["OutputKey"]: output["OutputValue"] for output in found}

    def newer_output(self, name: str) -> str:
        """One that a stack from an earlier version of Assay may lack."""
        if value := self.outputs().get(name):
            return value
        raise CannotRun(f"the stack {self.stack_name} has no {name} yet. Run `assay aws deploy`.")

    def stack(self) -> dict[str, Any] | None:
        try:
            stacks = self.client("cloudformation").describe_stacks(StackName=self.stack_name)
        except ClientError as error:
            if "does not exist" in str(error):
                return None
            raise
        return dict(stacks["Stacks"][0])

    @cached_property
    def session(self) -> Any:
        """The identity that dbt-athena takes from the same target."""
        setting = self.target.get
        profile = setting("aws_profile_name") or None
        # dbt cannot see the region of an AWS profile, and boto3 does not read AWS_REGION.
        region = os.environ.get("AWS_REGION") or boto3.Session(profile_name=profile).region_name
        if region:
            os.environ["AWS_REGION"] = region
        elif "AWS_REGION" in str(self.target.settings.get("region_name")):
            raise NoRegionError
        keys = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
        given: dict[str, Any] = {key: setting(key) or None for key in keys}
        session = boto3.Session(
            **given, profile_name=profile, region_name=setting("region_name") or region
        )
        if session.get_credentials() is None:
            raise NoCredentialsError
        return _as_role(session, self.target) if setting("assume_role_arn") else session


class _Role(credentials.CredentialProvider):
    def __init__(self, fetcher: credentials.AssumeRoleCredentialFetcher) -> None:
        self._fetcher = fetcher

    def load(self) -> Any:
        return credentials.DeferredRefreshableCredentials(
            self._fetcher.fetch_credentials, "assume-role"
        )


def _as_role(session: Any, target: Target) -> Any:
    """A session that renews its credentials, since a landing can outlast them."""
    extra = {"RoleSessionName": target.get("assume_role_session_name", "assay")}
    if external_id := target.get("assume_role_external_id"):
        extra["ExternalId"] = external_id
    fetcher = credentials.AssumeRoleCredentialFetcher(
        session.client, session.get_credentials(), target.get("assume_role_arn"), extra
    )
    core = botocore.session.Session()
    core.register_component("credential_provider", credentials.CredentialResolver([_Role(fetcher)]))
    return boto3.Session(botocore_session=core, region_name=session.region_name)
