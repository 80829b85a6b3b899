"""Projects that the report's tests share, and reading a page without a browser."""

import html
import re

from harness import column, rule

from assay.results.decisions import record

MARKUP = "<img src=x onerror=alert(1)></script><b>&amp;\"'"
MARKED_FILE = "<img src=x onerror=alert(2)>'.csv"
MARKED_RULE = "<img>kind&amp;"
QUOTED_MARKUP = '"' + MARKUP.replace('"', '""') + '"'
HEADER = "id,amount,kind,low,high"

# By where each is planted. No published copy may have one.
SECRETS = {
    "a valid cell": "secretvalid",
    "a valid number": "731942",
    "a bad cell": "secretbad",
    "a good cell of a bad row": "secretbeside",
    "a record of the wrong width": "secretrecord",
    "the reason of a hold": "secretheld",
    "the header of a refused file": "secretheader",
    "the reason of a decision": "secretdecision",
}


def csv(*lines):
    return "\n".join([HEADER, *lines]) + "\n"


def build_two_datasets(lab):
    """`sales` has every kind of trouble, and `stores` none."""
    lab.define("stores", [column("id", "varchar", rule("required", "store_has_id"))])
    lab.deliver("stores", "stores.csv", "id\nS1\nS2\n")
    return build_sales(lab)


def build_sales(lab):
    lab.define(
        "sales",
        [
            column(
                "id", "varchar", rule("pattern", "id_is_plain", regex="[a-z0-9]+", action="hold")
            ),
            column(
                "amount",
                "integer",
                rule("range", "amount_is_small", below=1000, action="warn"),
                rule("maximum", "amount_peak", at_most=1000, action="warn"),
            ),
            column("kind", "varchar", rule("length", MARKED_RULE, at_most=20)),
            column("low", "integer"),
            # Only a rejected row breaks this, so it must not count against the published data.
            column("high", "integer", rule("range", "high_is_high", above=1, action="warn")),
        ],
        [rule("expression", "low_is_below_high", expression="low < high")],
        key=["id"],
    )
    lab.write("models/gold_sales.sql", "select distinct kind from {{ ref('silver_sales') }}")
    valid = [f"a{n},{731942 if n < 3 else n},secretvalid,{n},{2 * n}" for n in range(1, 13)]
    bad = [
        "b1,secretbad,secretbeside,1,2",
        f"b2,5,{QUOTED_MARKUP},1,2",
        "b3,5,x,9,1",
        "secretrecord",
    ]
    lab.deliver("sales", MARKED_FILE, csv(*valid, *bad))
    lab.deliver("sales", "held.csv", csv("c1,1,x,1,2", "c2,1,x,1,2", "secretheld!,1,x,1,2"))
    lab.deliver("sales", "refused.csv", f"id,amount,kind,secretheader,{QUOTED_MARKUP}\n1,2,3,4,5\n")
    lab.deliver("sales", "withdrawn.csv", csv("d1,1,x,1,2"))
    lab.land()
    record(
        lab.bronze("sales"),
        "sales-000004",
        "withdraw",
        is_undo=False,
        by="secretdecision",
        reason="secretdecision",
    )
    lab.build()
    return lab


def text_of(page):
    """What a reader can see, once everything is opened."""
    body = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", body)).split())


def section(page, name):
    return re.search(rf'<section [^>]*id="{name}">.*?</section>', page, re.DOTALL).group()
