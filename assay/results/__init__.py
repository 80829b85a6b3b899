"""The one read model of what happened.

It reads a dataset's views, and asks the macros what only they can know. It never reads the ledger.
"""
