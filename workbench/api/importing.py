"""Imports files, all or none."""

from workbench.ingest.load import load
from workbench.ingest.request import ImportRequest
from workbench.store.connection import Reach
from workbench.store.database import Database


def import_files(database: Database, request: ImportRequest) -> list[str]:
    with database.write(Reach(request.files), create=True) as session:
        return load(session, request)
