"""How large an input may be. Each is far above real files, and is checked before the work that it guards."""

LINE_CHARACTERS = 1_000_000
COLUMNS = 2_000
MATRIX_PEOPLE = 10_000
DECLARED_PEOPLE = 50_000_000
BAD_ROWS = 1_000_000
WORKBOOK_BYTES = 2_000_000_000
WORKBOOK_CELLS = 100_000_000
