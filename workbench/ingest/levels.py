"""What the importer and the model both call a level that a partial profile leaves out."""

NOT_SHOWN = "(not shown)"
