"""The release number, which every import and run records."""

VERSION = "0.1.0"
