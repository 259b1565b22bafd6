"""Reading your own tables and texts, and writing results."""

from helpers.files.export import write_csv, write_word2vec
from helpers.files.tables import FileTable, read_rows, read_table
from helpers.files.texts import Document, read_documents, read_text

__all__ = [
    "Document",
    "FileTable",
    "read_documents",
    "read_rows",
    "read_table",
    "read_text",
    "write_csv",
    "write_word2vec",
]
