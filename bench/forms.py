"""How the rows of EXTRACT_FORM and LOAD_FORM are stored, and how they are on the user's side."""

from dataclasses import asdict, dataclass
from typing import Self
from urllib.parse import parse_qsl

#: For each dialect, its delimiter and its text for null.
DIALECTS = {
    "csv": (",", ""),
    "tsv": ("\t", "\\N"),
    "hive": ("\1", "\\N"),
    "sqoop1": (",", "null"),
    "sqoop2": (",", "NULL"),
}


@dataclass(frozen=True)
class Form:
    """Its fields are named after howdah's options."""

    #: The columns' names, with commas between them. Every column is text.
    columns: str = ""
    #: The user's side: csv, tsv or jsonl.
    format: str = "csv"
    dialect: str = "csv"
    #: text, sequence or parquet.
    file_format: str = "text"
    compress: str = "none"
    #: block or record, for a SequenceFile with a codec.
    sequence_compression: str = ""

    def as_query(self) -> str:
        return "&".join(f"{key}={value}" for key, value in asdict(self).items() if value)

    @classmethod
    def of(cls, query: str) -> Self:
        return cls(**dict(parse_qsl(query)))
