"""The USD importer, which translates a stage into a keratin scene (docs/usd.md).

Pixar's library cannot share a process with keratin's, so the library runs `__main__.py` as a child
process. Nothing here calls keratin's library, and nothing here is for users to import.
"""
