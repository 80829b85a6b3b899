"""Creates, updates and deletes each type of resource through the stand-in's own APIs."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from botocore.model import Shape
from moto.cloudformation.exceptions import UnformattedGetAttTemplateException

from standin import ACCOUNT
from standin.clients import CLOUDFORMATION_KEY, client


@dataclass
class Resource(ABC):
    """The base of the types below. Its lower-case attributes are those that moto reads."""

    SERVICE: ClassVar[str]
    NAME_PROPERTY: ClassVar[str]

    logical_resource_id: str
    cf_resource_type: str
    name: str
    region: str
    properties: dict[str, Any]

    @classmethod
    def given_name(cls, properties: dict[str, Any]) -> str | None:
        return properties.get(cls.NAME_PROPERTY)

    @property
    def physical_resource_id(self) -> str:
        return self.name

    @property
    def arn(self) -> str | None:
        return None

    def get_cfn_attribute(self, name: str) -> str:
        if name != "Arn" or self.arn is None:
            raise UnformattedGetAttTemplateException
        return self.arn

    @abstractmethod
    def create(self) -> None: ...

    def update(self, old: "Resource") -> None:
        old.delete()
        self.create()

    @abstractmethod
    def delete(self) -> None: ...

    def call(self, method: str, **parameters: Any) -> dict[str, Any]:
        api = client(self.SERVICE, CLOUDFORMATION_KEY, self.region)
        operation = api.meta.service_model.operation_model(api.meta.method_to_api_mapping[method])
        return getattr(api, method)(**_coerce(parameters, operation.input_shape))

    def without(self, *names: str) -> dict[str, Any]:
        return {name: value for name, value in self.properties.items() if name not in names}


def _coerce(value: Any, shape: Shape | None) -> Any:
    """Templates are loose about scalar types, and boto3 is not."""
    match shape and shape.type_name, value:
        case "structure", dict():
            return {key: _coerce(item, shape.members.get(key)) for key, item in value.items()}
        case "map", dict():
            return {key: _coerce(item, shape.value) for key, item in value.items()}
        case "list", list():
            return [_coerce(item, shape.member) for item in value]
        case "string", dict() | bool():
            return json.dumps(value, default=str)
        case "string", int() | float():
            return str(value)
        case "integer" | "long", _:
            return int(value)
        case "double" | "float", _:
            return float(value)
        case "boolean", _:
            return str(value).lower() == "true"
    return value


def _rule(given: dict[str, Any]) -> dict[str, Any]:
    """A lifecycle rule, as S3's own API spells it."""
    rule = dict(given)
    rule |= {"ID": rule.pop("Id"), "Filter": {"Prefix": rule.pop("Prefix", "")}}
    for name in rule.keys() & {"ExpirationInDays", "ExpiredObjectDeleteMarker"}:
        rule["Expiration"] = {name.removeprefix("ExpirationIn"): rule.pop(name)}
    return rule


class Bucket(Resource):
    SERVICE, NAME_PROPERTY = "s3", "BucketName"

    @property
    def arn(self) -> str:
        return f"arn:aws:s3:::{self.name}"

    def create(self) -> None:
        # S3 lets an owner create a bucket again, but CloudFormation does not adopt one.
        if any(bucket["Name"] == self.name for bucket in self.call("list_buckets")["Buckets"]):
            raise ValueError(f"{self.name} already exists")
        placement = {"CreateBucketConfiguration": {"LocationConstraint": self.region}}
        self.call(
            "create_bucket", Bucket=self.name, **({} if self.region == "us-east-1" else placement)
        )
        self.update(self)

    def update(self, old: Resource) -> None:
        for name, method in (
            ("VersioningConfiguration", "put_bucket_versioning"),
            ("PublicAccessBlockConfiguration", "put_public_access_block"),
            ("OwnershipControls", "put_bucket_ownership_controls"),
        ):
            if name in self.properties:
                self.call(method, Bucket=self.name, **{name: self.properties[name]})
        if encryption := self.properties.get("BucketEncryption"):
            rules = [
                {
                    "ApplyServerSideEncryptionByDefault": rule["ServerSideEncryptionByDefault"],
                    "BucketKeyEnabled": rule.get("BucketKeyEnabled", False),
                }
                for rule in encryption["ServerSideEncryptionConfiguration"]
            ]
            settings = {"ServerSideEncryptionConfiguration": {"Rules": rules}}
            self.call("put_bucket_encryption", Bucket=self.name, **settings)
        if lifecycle := self.properties.get("LifecycleConfiguration"):
            settings = {"LifecycleConfiguration": {"Rules": list(map(_rule, lifecycle["Rules"]))}}
            self.call("put_bucket_lifecycle_configuration", Bucket=self.name, **settings)

    def delete(self) -> None:
        self.call("delete_bucket", Bucket=self.name)


class BucketPolicy(Resource):
    SERVICE, NAME_PROPERTY = "s3", "Bucket"

    def create(self) -> None:
        self.call("put_bucket_policy", Bucket=self.name, Policy=self.properties["PolicyDocument"])

    def delete(self) -> None:
        self.call("delete_bucket_policy", Bucket=self.name)


class Database(Resource):
    SERVICE = "glue"

    @classmethod
    def given_name(cls, properties: dict[str, Any]) -> str | None:
        return properties["DatabaseInput"].get("Name") or properties.get("DatabaseName")

    def create(self) -> None:
        self.call("create_database", **self._request())

    def update(self, old: Resource) -> None:
        self.call("update_database", Name=self.name, **self._request())

    def delete(self) -> None:
        self.call("delete_database", CatalogId=self.properties["CatalogId"], Name=self.name)

    def _request(self) -> dict[str, Any]:
        definition = {**self.properties["DatabaseInput"], "Name": self.name}
        return {"CatalogId": self.properties["CatalogId"], "DatabaseInput": definition}


class Job(Resource):
    SERVICE, NAME_PROPERTY = "glue", "Name"

    def create(self) -> None:
        self.call("create_job", **{**self.properties, "Name": self.name})

    def delete(self) -> None:
        self.call("delete_job", JobName=self.name)


class WorkGroup(Resource):
    SERVICE, NAME_PROPERTY = "athena", "Name"

    def create(self) -> None:
        self.call(
            "create_work_group",
            Configuration=self.properties.get("WorkGroupConfiguration", {}),
            **self.without("RecursiveDeleteOption", "State", "WorkGroupConfiguration"),
        )

    def delete(self) -> None:
        self.call("delete_work_group", WorkGroup=self.name)


class Role(Resource):
    SERVICE, NAME_PROPERTY = "iam", "RoleName"

    @property
    def arn(self) -> str:
        return f"arn:aws:iam::{ACCOUNT}:role{self.properties.get('Path', '/')}{self.name}"

    def create(self) -> None:
        definition = self.without("ManagedPolicyArns", "Policies", "RoleName")
        self.call("create_role", RoleName=self.name, **definition)
        self._grant()

    def update(self, old: Resource) -> None:
        trust = self.properties["AssumeRolePolicyDocument"]
        self.call("update_assume_role_policy", RoleName=self.name, PolicyDocument=trust)
        self._revoke(old)
        self._grant()

    def delete(self) -> None:
        self._revoke(self)
        self.call("delete_role", RoleName=self.name)

    def _grant(self) -> None:
        for policy in self.properties.get("Policies", []):
            self.call("put_role_policy", RoleName=self.name, **policy)
        for arn in self.properties.get("ManagedPolicyArns", []):
            self.call("attach_role_policy", RoleName=self.name, PolicyArn=arn)

    def _revoke(self, old: Resource) -> None:
        for policy in old.properties.get("Policies", []):
            self.call("delete_role_policy", RoleName=self.name, PolicyName=policy["PolicyName"])
        for arn in old.properties.get("ManagedPolicyArns", []):
            self.call("detach_role_policy", RoleName=self.name, PolicyArn=arn)


class ManagedPolicy(Resource):
    SERVICE, NAME_PROPERTY = "iam", "ManagedPolicyName"

    @property
    def physical_resource_id(self) -> str:
        return f"arn:aws:iam::{ACCOUNT}:policy{self.properties.get('Path', '/')}{self.name}"

    def get_cfn_attribute(self, name: str) -> str:
        return self.physical_resource_id if name == "PolicyArn" else super().get_cfn_attribute(name)

    def create(self) -> None:
        self.call(
            "create_policy", PolicyName=self.name, **self.without(self.NAME_PROPERTY, "Roles")
        )
        self._on_roles("attach_role_policy", self)

    def update(self, old: Resource) -> None:
        policy = {"PolicyArn": self.physical_resource_id}
        document = self.properties["PolicyDocument"]
        self.call("create_policy_version", **policy, PolicyDocument=document, SetAsDefault=True)
        for version in self.call("list_policy_versions", **policy)["Versions"]:
            if not version["IsDefaultVersion"]:
                self.call("delete_policy_version", **policy, VersionId=version["VersionId"])
        self._on_roles("detach_role_policy", old)
        self._on_roles("attach_role_policy", self)

    def delete(self) -> None:
        self._on_roles("detach_role_policy", self)
        self.call("delete_policy", PolicyArn=self.physical_resource_id)

    def _on_roles(self, method: str, policy: Resource) -> None:
        for role in policy.properties.get("Roles", []):
            self.call(method, RoleName=role, PolicyArn=self.physical_resource_id)


class OidcProvider(Resource):
    SERVICE, NAME_PROPERTY = "iam", "Url"

    @property
    def arn(self) -> str:
        return f"arn:aws:iam::{ACCOUNT}:oidc-provider/{self.name.removeprefix('https://')}"

    @property
    def physical_resource_id(self) -> str:
        return self.arn

    def create(self) -> None:
        clients = self.properties.get("ClientIdList", [])
        definition = self.without("ClientIdList")
        self.call("create_open_id_connect_provider", ClientIDList=clients, **definition)

    def delete(self) -> None:
        self.call("delete_open_id_connect_provider", OpenIDConnectProviderArn=self.arn)


class Alarm(Resource):
    SERVICE, NAME_PROPERTY = "cloudwatch", "AlarmName"

    @property
    def arn(self) -> str:
        return f"arn:aws:cloudwatch:{self.region}:{ACCOUNT}:alarm:{self.name}"

    def create(self) -> None:
        self.call("put_metric_alarm", **{**self.properties, "AlarmName": self.name})

    def delete(self) -> None:
        self.call("delete_alarms", AlarmNames=[self.name])


class Topic(Resource):
    SERVICE, NAME_PROPERTY = "sns", "TopicName"

    @property
    def physical_resource_id(self) -> str:
        return f"arn:aws:sns:{self.region}:{ACCOUNT}:{self.name}"

    def create(self) -> None:
        self.call("create_topic", Name=self.name)

    def delete(self) -> None:
        self.call("delete_topic", TopicArn=self.physical_resource_id)


class TopicPolicy(Resource):
    SERVICE, NAME_PROPERTY = "sns", ""

    def create(self) -> None:
        policy = {"AttributeName": "Policy", "AttributeValue": self.properties["PolicyDocument"]}
        for topic in self.properties["Topics"]:
            self.call("set_topic_attributes", TopicArn=topic, **policy)

    def delete(self) -> None:
        """A topic always has a policy, which goes with it."""


class Subscription(Resource):
    SERVICE, NAME_PROPERTY = "sns", "Endpoint"

    def create(self) -> None:
        self.call("subscribe", **self.properties)

    def delete(self) -> None:
        listed = self.call("list_subscriptions_by_topic", TopicArn=self.properties["TopicArn"])
        for subscription in listed["Subscriptions"]:
            if subscription["Endpoint"] == self.name:
                self.call("unsubscribe", SubscriptionArn=subscription["SubscriptionArn"])


TYPES: dict[str, type[Resource]] = {
    "AWS::Athena::WorkGroup": WorkGroup,
    "AWS::CloudWatch::Alarm": Alarm,
    "AWS::Glue::Database": Database,
    "AWS::Glue::Job": Job,
    "AWS::IAM::ManagedPolicy": ManagedPolicy,
    "AWS::IAM::OIDCProvider": OidcProvider,
    "AWS::IAM::Role": Role,
    "AWS::S3::Bucket": Bucket,
    "AWS::S3::BucketPolicy": BucketPolicy,
    "AWS::SNS::Subscription": Subscription,
    "AWS::SNS::Topic": Topic,
    "AWS::SNS::TopicPolicy": TopicPolicy,
}
