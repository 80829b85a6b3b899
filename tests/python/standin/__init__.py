"""A local stand-in for AWS: moto, Trino, and an Athena front that refuses what Athena refuses.

Start it with `python -m standin run -- COMMAND`. Tests steer it through `standin.control`.
"""

ACCOUNT = "123456789012"
REGION = "us-east-1"
