"""A loose file, with no project: landed, typed and built in a throw-away DuckDB project.

    with activity() as doing, sample_project(doing) as samples:
        file = samples.land(Path("orders.csv"), "orders")
        inferred = samples.infer(file)                      # types, settings and counts
        columns = [column.declared() for column in inferred.columns]
        columns[0]["data_tests"] = ["assay.required"]       # a dataset needs a rule
        samples.define(file, {"columns": columns})
        samples.build()                                     # only this step starts dbt
        samples.query("select * from dq_rule_results")

`land` may be called for more files, each then given to `define` or `define_lookup`. To query the
text without a build, select from `file.relation`, or from `bronze_<name>`.
"""

from assay.actions.sample.columns import Choices, InferredColumn
from assay.actions.sample.files import SampleFile
from assay.actions.sample.inference import Inference
from assay.actions.sample.project import SampleProject, sample_project

__all__ = [
    "Choices",
    "Inference",
    "InferredColumn",
    "SampleFile",
    "SampleProject",
    "sample_project",
]
