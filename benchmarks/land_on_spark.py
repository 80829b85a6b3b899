"""The Glue job's runner on local Spark: lands a project's inbox again, in a folder of its own."""

import os
import sys
from functools import partial

from pyspark.sql import SparkSession

from assay.dbt.session import DbtSession
from assay.output.terminal import activity
from assay.project import open_project
from assay.project.landing import reader_settings
from glue_ingest.bronze.land import land
from glue_ingest.bronze.store import LocalStore
from glue_ingest.glue.spark import spread_on_spark


def main() -> None:
    project = open_project(None)
    # `assay land` reads the project too, so the two times compare.
    with activity() as doing:
        datasets = DbtSession(project, doing).datasets()
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    spark = SparkSession.builder.master("local[*]").config("spark.ui.enabled", False).getOrCreate()
    spread = partial(spread_on_spark, spark.sparkContext)
    for dataset in datasets:
        inbox, bronze = (LocalStore(project.root / f / dataset.name) for f in ("inbox", "spark"))
        land(reader_settings(dataset), inbox, bronze, spread=spread)


if __name__ == "__main__":
    main()
