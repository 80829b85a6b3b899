"""The stand-in's CloudFormation."""

from pathlib import Path

import pytest
from botocore.exceptions import ClientError

pytestmark = pytest.mark.aws


TEMPLATE = """
Parameters:
  Prefix: {Type: String, Default: first}
  Alarms: {Type: String, Default: "no"}
Conditions:
  Quiet: !Equals [!Ref Alarms, "no"]
  Loud: !Not [!Condition Quiet]
Resources:
  Kept:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    Properties:
      VersioningConfiguration: {Status: Enabled}
      PublicAccessBlockConfiguration: {BlockPublicAcls: true}
      OwnershipControls: {Rules: [{ObjectOwnership: BucketOwnerEnforced}]}
      BucketEncryption:
        ServerSideEncryptionConfiguration: [ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}]
  Scratch:
    Type: AWS::S3::Bucket
    Properties: {BucketName: !Sub "${AWS::StackName}-scratch"}
  TlsOnly:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Scratch
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: "s3:*"
            Resource: [!GetAtt Scratch.Arn, !Sub "${Scratch.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": false}}
  Database:
    Type: AWS::Glue::Database
    Properties: {CatalogId: !Ref AWS::AccountId, DatabaseInput: {Name: !Sub "${AWS::StackName}_db"}}
  Job:
    Type: AWS::Glue::Job
    Properties:
      Name: !Ref AWS::StackName
      Role: !GetAtt Role.Arn
      NumberOfWorkers: "2"
      Command: {Name: glueetl, ScriptLocation: !Sub "s3://${Kept}/${Prefix}.py"}
  WorkGroup:
    Type: AWS::Athena::WorkGroup
    Properties:
      Name: !Ref AWS::StackName
      RecursiveDeleteOption: true
      WorkGroupConfiguration:
        ResultConfiguration: {OutputLocation: !Sub "s3://${Scratch}/${Prefix}"}
  Provider:
    Type: AWS::IAM::OIDCProvider
    Properties: {Url: !Sub "https://${AWS::StackName}.invalid", ClientIdList: [client]}
  Policy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: !Sub "${Kept.Arn}/${Prefix}"}]
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: !Ref AWS::StackName
      ManagedPolicyArns: [!Ref Policy]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Federated: !Ref Provider}
            Action: sts:AssumeRoleWithWebIdentity
      Policies:
        - !If
          - Loud
          - PolicyName: metrics
            PolicyDocument:
              Version: "2012-10-17"
              Statement: [{Effect: Allow, Action: "cloudwatch:PutMetricData", Resource: "*"}]
          - !Ref AWS::NoValue
  Alarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Loud
    Properties:
      AlarmName: !Ref AWS::StackName
      Namespace: Test
      MetricName: Rejected
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
Outputs:
  Kept: {Value: !Ref Kept}
"""


def test_a_stack_is_created_updated_and_deleted(box):
    stacks, iam, cloudwatch = map(box.client, ("cloudformation", "iam", "cloudwatch"))
    request = {"StackName": box.name, "TemplateBody": TEMPLATE}

    def status():
        return stacks.describe_stacks(StackName=stack_id)["Stacks"][0]["StackStatus"]

    def observed():
        workgroup = box.athena.get_work_group(WorkGroup=box.name)["WorkGroup"]["Configuration"]
        return (
            Path(box.glue.get_job(JobName=box.name)["Job"]["Command"]["ScriptLocation"]).stem,
            Path(workgroup["ResultConfiguration"]["OutputLocation"]).name,
            iam.list_role_policies(RoleName=box.name)["PolicyNames"],
            len(cloudwatch.describe_alarms(AlarmNames=[box.name])["MetricAlarms"]),
        )

    stack_id = stacks.create_stack(**request)["StackId"]
    assert status() == "CREATE_COMPLETE", stacks.describe_stack_events(StackName=stack_id)
    assert observed() == ("first", "first", [], 0)
    assert len(stacks.describe_stack_resources(StackName=box.name)["StackResources"]) == 9
    kept = stacks.describe_stacks(StackName=box.name)["Stacks"][0]["Outputs"][0]["OutputValue"]
    with pytest.raises(ClientError, match="No updates"):
        stacks.update_stack(**request)

    changes = {"Prefix": "second", "Alarms": "yes"}
    parameters = [{"ParameterKey": key, "ParameterValue": value} for key, value in changes.items()]
    stacks.update_stack(**request, Parameters=parameters)
    assert status() == "UPDATE_COMPLETE", stacks.describe_stack_events(StackName=stack_id)
    assert observed() == ("second", "second", ["metrics"], 1)

    in_the_way = {"Bucket": f"{box.name}-scratch", "Key": "file"}
    box.s3.put_object(**in_the_way)
    stacks.delete_stack(StackName=box.name)
    assert status() == "DELETE_FAILED"
    box.s3.delete_object(**in_the_way)
    stacks.delete_stack(StackName=box.name)
    assert status() == "DELETE_COMPLETE"
    assert box.s3.get_bucket_versioning(Bucket=kept)["Status"] == "Enabled"
    with pytest.raises(ClientError, match="NoSuchEntity"):
        iam.get_role(RoleName=box.name)


def test_a_stack_rolls_back_when_a_resource_exists(box):
    stacks = box.client("cloudformation")
    box.athena.create_work_group(Name=box.name)
    stacks.create_stack(StackName=box.name, TemplateBody=TEMPLATE)
    [stack] = stacks.describe_stacks(StackName=box.name)["Stacks"]
    assert stack["StackStatus"] == "ROLLBACK_COMPLETE"
    events = stacks.describe_stack_events(StackName=box.name)["StackEvents"]
    failed = [e["LogicalResourceId"] for e in events if e["ResourceStatus"] == "CREATE_FAILED"]
    assert failed == ["WorkGroup"]
    with pytest.raises(ClientError, match="EntityNotFound"):
        box.glue.get_job(JobName=box.name)
