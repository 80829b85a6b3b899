"""CloudFormation for the resource types that Assay deploys."""
