"""How Amazon S3 Tables names things."""

import re

CATALOG_PREFIX = "s3tablescatalog/"
# Where the stand-in keeps the files that S3 Tables would keep out of sight.
STORAGE_BUCKET = "standin-table-storage"


def is_catalog(name: str) -> bool:
    return re.fullmatch(rf"{CATALOG_PREFIX}(?!aws)[a-z0-9][a-z0-9-]+[a-z0-9]", name) is not None


def is_table_name(name: str) -> bool:
    return re.fullmatch(r"[a-z0-9][a-z0-9_]{0,254}", name) is not None


def is_namespace_name(name: str) -> bool:
    return is_table_name(name) and not name.startswith("aws")
