"""The release number, which every import and run records."""

VERSION = "0.2.0"
