"""DuckDB's own profile of the file that is given."""

import sys

import duckdb

if __name__ == "__main__":
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    print(db.execute("summarize from read_csv(?)", [sys.argv[1]]).fetchall())
