"""The Trino catalogs behind Athena's."""

import threading

from standin import ACCOUNT, REGION, table_buckets
from standin.athena.tokens import tokenise
from standin.clients import TRINO_KEY, client
from standin.trino_client import Trino

DEFAULT = "awsdatacatalog"
# Trino redirects reads and writes from the default catalog to this one, but not DDL.
ICEBERG = "iceberg"

_HIVE_PROPERTIES = {
    "hive.metastore": "glue",
    "hive.iceberg-catalog-name": ICEBERG,
    "hive.security": "allow-all",
    "hive.non-managed-table-writes-enabled": "true",
    "hive.recursive-directories": "true",
    "hive.partition-projection-enabled": "true",
    "hive.collect-column-statistics-on-write": "false",
    "hive.table-statistics-enabled": "false",
    "hive.parquet.time-zone": "UTC",
    "hive.max-partitions-per-writers": "100",
}
_ICEBERG_PROPERTIES = {
    "iceberg.catalog.type": "glue",
    "iceberg.file-format": "PARQUET",
    "iceberg.extended-statistics.enabled": "false",
    "iceberg.max-partitions-per-writer": "100",
    "iceberg.expire_snapshots.min-retention": "0s",
    "iceberg.remove_orphan_files.min-retention": "0s",
}


def glue_id(catalog: str) -> str:
    return ACCOUNT if catalog == DEFAULT else f"{ACCOUNT}:{catalog}"


def trino_name(catalog: str) -> str:
    """Trino 434 cannot create a catalog whose name needs quotes."""
    return catalog.replace("/", "_").replace("-", "_")


def with_trino_names(sql: str) -> str:
    if table_buckets.CATALOG_PREFIX in sql.lower():
        for token in reversed(tokenise(sql)):
            if token.kind == "quoted" and table_buckets.is_catalog(token.value):
                sql = f'{sql[: token.start]}"{trino_name(token.value)}"{sql[token.end :]}'
    return sql


class Catalogs:
    def __init__(self, trino: Trino, url: str) -> None:
        self._trino = trino
        self._url = url
        self._table_buckets: set[str] = set()
        self._lock = threading.Lock()
        self._create(DEFAULT, "hive", _HIVE_PROPERTIES)
        self._create(
            ICEBERG, "iceberg", _ICEBERG_PROPERTIES | {"iceberg.hive-catalog-name": DEFAULT}
        )

    def add_table_bucket(self, catalog: str) -> None:
        with self._lock:
            if catalog not in self._table_buckets:
                client("s3", TRINO_KEY).create_bucket(Bucket=table_buckets.STORAGE_BUCKET)
                own_id = {"hive.metastore.glue.catalogid": glue_id(catalog)}
                self._create(catalog, "iceberg", _ICEBERG_PROPERTIES | own_id)
                self._table_buckets.add(catalog)

    def _create(self, name: str, connector: str, own: dict[str, str]) -> None:
        properties = {
            "hive.metastore.glue.endpoint-url": self._url,
            "hive.metastore.glue.region": REGION,
            "hive.metastore.glue.aws-access-key": TRINO_KEY,
            "hive.metastore.glue.aws-secret-key": "standin",
            "hive.metastore.glue.max-error-retries": "1",
            "fs.hadoop.enabled": "false",
            "fs.native-s3.enabled": "true",
            "s3.endpoint": self._url,
            "s3.region": REGION,
            "s3.aws-access-key": TRINO_KEY,
            "s3.aws-secret-key": "standin",
            "s3.path-style-access": "true",
            **own,
        }
        listed = ", ".join(f"\"{key}\" = '{value}'" for key, value in properties.items())
        self._trino.run(f"create catalog {trino_name(name)} using {connector} with ({listed})")
