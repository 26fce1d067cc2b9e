"""What each option of `import` does, for `--help` and for forms."""

FIELDS, READING, TIMES, STORING = "Fields and rows", "Reading", "Times", "Storing"

# Each option's group and help, under its Python name.
OPTION_HELP: dict[str, tuple[str, str]] = {
    "map": (FIELDS, "A field's column or SQL, as in amount=Quantity*Price."),
    "set": (FIELDS, "A constant for a field."),
    "columns": (FIELDS, "The traits, attributes, terms or series to keep."),
    "person_ids": (FIELDS, "A column of your own that holds person ids. Repeat it for more."),
    "where": (FIELDS, "Keep the rows whose columns meet this condition."),
    "wide": (FIELDS, "Read a row for each cell of these columns, as in friend1..friend5 or 2020.."),
    "unpaid": (FIELDS, "For failed, voided and refunded sales: drop them, or keep them as adoptions."),
    "currency": (FIELDS, "The amounts' currency, such as EUR, where the file does not say or --map converts them."),
    "missing": (FIELDS, "The numbers that stand for no value in traits, as in -99,999. Or none."),
    "id_prefix": (FIELDS, "Put this before every person's id."),
    "id_map": (FIELDS, "A table of two columns: a person's id in the files, and the id to store."),
    "like": (READING, "Use this earlier import's options. The kind may then be left out."),
    "query": (READING, "A SELECT or a view to import, in place of files."),
    "encoding": (READING, "Such as cp1252 or utf-16. Default: UTF-8."),
    "delimiter": (READING, "A character, tab or space. Default: found."),
    "header": (READING, "Whether a line names the columns. Without, they are column1, column2…"),
    "quotes": (READING, "Whether double quotes enclose cells, or are plain text."),
    "sheet": (READING, "The workbook's sheet, the zip's file or R's data frame."),
    "layout": (READING, "list: a row per edge. matrix: a row and a column per person. Default: found."),
    "design": (READING, "The design that a survey's answers refer to."),
    "answers": (READING, "With a row per respondent: the columns of answers, in order of task."),
    "alternatives": (READING, "With a row per task: the alternatives, in order of their numbers."),
    "decimal": (READING, "The decimal mark, where it is unclear: point or comma."),
    "date_format": (TIMES, "Such as %d/%m/%Y, where it is unclear."),
    "time_origin": (TIMES, "The moment that numeric times count from."),
    "time_unit": (TIMES, "What they count: milliseconds, seconds (the default), minutes, hours, days or weeks."),
    "timezone": (TIMES, "The zone of times that name none. Default: UTC."),
    "weeks": (TIMES, "For numbered weeks: iso (from Monday) or mmwr (from Sunday, as the CDC's)."),
    "dated": (TIMES, "Whether a week's date is its start or its end."),
    "as_of": (TIMES, "When outcomes became known, or searches were exported. Default: now."),
    "name": (STORING, "The network, study, series or table. Default: the file's stem."),
    "directed": (STORING, "Whether an edge runs one way. Default: as the file says, else not."),
    "on_overlap": (
        STORING,
        "For rows that are stored already: skip the new ones, replace the old ones, append to keep both, or period to "
        "replace all that is stored for the file's dates.",
    ),
    "covers": (STORING, "What --on-overlap period replaces: rows (first to last), or whole days or months."),
    "key": (STORING, "The columns that identify a row of your table, so that a later file can correct it."),
    "replace": (STORING, "First remove what is stored under this name, or else all of this kind."),
    "skip_bad": (STORING, "Go on past bad rows, and keep them in rejected_rows."),
    "dry_run": (STORING, "Show what would happen, and store nothing."),
}
