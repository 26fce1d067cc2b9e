import pytest

from tests.conftest import copy_of


class Importer:
    """Imports text or bytes through the command line, and reads the file back."""

    def __init__(self, shell):
        self.shell = shell

    def file(self, content, name="data.csv"):
        path = self.shell.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def __call__(self, kind, content, *options, name="data.csv"):
        return self.shell("import", kind, self.file(content, name), *options).err

    def fails(self, kind, content, *options, name="data.csv", code=1):
        return self.shell.fails("import", kind, self.file(content, name), *options, code=code)

    def rows(self, sql):
        with self.shell.database.read() as session:
            return session.rows(sql)

    def column(self, sql):
        return [row[0] for row in self.rows(sql)]


@pytest.fixture
def load(shell, empty_file):
    copy_of(empty_file, shell.path)
    return Importer(shell)
