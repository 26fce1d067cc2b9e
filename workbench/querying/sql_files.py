"""Reads users' SQL files."""

from pathlib import Path

from workbench.errors import DataError


def read_sql(path: Path) -> str:
    """The text of a file of SQL."""
    try:
        return decode_sql(path.read_bytes(), str(path))
    except FileNotFoundError:
        raise DataError(f"There is no file {path}. Check its name and folder.") from None


def decode_sql(content: bytes, place: str) -> str:
    """UTF-8 as text with plain line ends. `place` names it in the error."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise DataError(f"{place} is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def sql_files_in(folder: Path, pattern: str = "*") -> list[Path]:
    """Hidden files are left out, since editors and macOS keep their own beside the user's."""
    return sorted(
        path
        for path in folder.glob(pattern)
        if path.suffix.lower() == ".sql"
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
