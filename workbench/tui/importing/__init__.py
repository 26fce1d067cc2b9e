"""From a file on disk to rows in the workbench: the list of files, and a form with a preview."""
