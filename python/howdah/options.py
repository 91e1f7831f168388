"""Each operation's keywords. `./dev stubs` writes this file from the declarations in src/ops."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from os import PathLike
from typing import Literal, TypedDict


class ClientOptions(TypedDict, total=False):
    #: Hadoop's configuration directory, or XML files separated by commas (default:
    #: $HADOOP_CONF_DIR, $HADOOP_HOME/etc/hadoop, /etc/hadoop/conf)
    conf: str | PathLike[str] | None
    #: The file system of bare paths, in place of fs.defaultFS
    fs: str | None
    #: A Hadoop setting that wins over the files
    settings: Mapping[str, str | int | bool] | None
    #: Who to be (default: $HADOOP_USER_NAME, or the login name)
    user: str | None
    #: Who to act for (default: $HADOOP_PROXY_USER)
    proxy_user: str | None
    #: The Kerberos principal to be (default: the ticket cache's)
    principal: str | None
    #: The principal's keytab
    keytab: str | PathLike[str] | None
    #: A file whose first line is the principal's password
    password_file: str | PathLike[str] | None
    #: A variable that holds the principal's password
    password_env: str | None
    #: The Kerberos ticket cache (default: $KRB5CCNAME, or the system's)
    ticket_cache: str | None
    #: How often to repeat a call that lost its connection (default: 0)
    retries: int | None
    #: The pause before each retry (default: 1s)
    retry_interval: str | timedelta | None


class ListOptions(TypedDict, total=False):
    #: Give one type of entry
    only: Literal["files", "dirs"] | None
    #: Give what matches below PATH; a leading ! excludes
    glob: str | Sequence[str] | None
    #: Give only finished files that earlier runs with this file did not
    state: str | PathLike[str] | None
    #: Wait this long for a first match, such as 2h
    wait: str | timedelta | None
    #: List every depth
    recursive: bool | None
    #: Give what is older, such as 30d
    older_than: str | timedelta | None
    #: Give what is newer, such as 2h
    newer_than: str | timedelta | None
    #: Take ages from names, such as 'dt=%Y-%m-%d'; one that does not fit has none
    date_from: str | None


class InfoOptions(TypedDict, total=False):
    #: Enter no directory below PATH
    no_recurse: bool | None
    #: Show only directories whose whole name matches
    dir_filter: str | None
    #: Show only files whose whole name matches
    file_filter: str | None
    #: Hide files whose whole name matches
    exclude_files: str | None
    #: Show directories whose name starts with a dot
    dotted_dirs: bool | None
    #: Show files whose name starts with a dot
    dotted_files: bool | None
    #: What totals count (default: all)
    totals: Literal["all", "shown"] | None


class DeleteOptions(TypedDict, total=False):
    #: Delete what matches below PATH; a leading ! excludes
    glob: str | Sequence[str] | None
    #: Only what is older, such as 30d
    older_than: str | timedelta | None
    #: Take ages from names, such as 'dt=%Y-%m-%d'; one that does not fit has none
    date_from: str | None
    #: Keep the N newest matches below PATH, whatever their age
    keep_last: int | None
    #: Delete directories too
    recursive: bool | None
    #: Empty the directory and keep it
    contents: bool | None
    #: Print the plan and change nothing
    dry_run: bool | None
    #: Do not use the trash
    permanent: bool | None
    #: A missing PATH is no error
    missing_ok: bool | None
    #: Delete nothing if the run would take more files
    max_files: int | None


class WriteOptions(TypedDict, total=False):
    #: create leaves an existing file alone; it and overwrite show the whole new content or none
    #: (default: the header storage.writeMode, else append)
    mode: Literal["append", "create", "overwrite"] | None
    #: What create does about a file that exists (default: fail)
    if_exists: Literal["fail", "skip"] | None
    #: Take each body from this file, in any store
    body_from: str | None
    #: Write this after each body; \n, \r, \t, \0 and \\ are escapes
    separator: str | None
    #: Let overwrite replace data with empty standard input
    allow_empty: bool | None


class CopyOptions(TypedDict, total=False):
    #: Copy only what matches; a leading ! excludes
    glob: str | Sequence[str] | None
    #: Copy only older files, such as 30d
    older_than: str | timedelta | None
    #: Replace files that differ
    update: bool | None
    #: Delete what SOURCE lacks
    delete: bool | None
    #: Delete each source once its copy is verified
    move: bool | None
    #: Do not use the trash for those two
    permanent: bool | None
    #: Keep times, owners, modes, ACLs and extended attributes
    preserve: bool | None
    #: Except for times, owner, group, mode, acl or xattr
    no_preserve: (
        Literal["times", "owner", "group", "mode", "acl", "xattr"]
        | Sequence[Literal["times", "owner", "group", "mode", "acl", "xattr"]]
        | None
    )
    #: The most bytes a second, such as 20M
    bandwidth: str | None
    #: Say what would happen, and change nothing
    dry_run: bool | None


class ExtractOptions(TypedDict, total=False):
    #: The syntax of the files in DIR (default: csv)
    dialect: str | None
    #: Their text for null (default: the dialect's)
    null: str | None
    #: Their delimiter, such as ';', '\t' or '\001'
    stored_delimiter: str | None
    #: Each of them starts with the column names
    stored_header: bool | None
    #: Their codec, where neither name nor content tells it
    compress: str | None
    #: A program that decompresses them, such as 'xz -d'
    codec_command: str | None
    #: The extension of the files that this command is for
    codec_extension: str | None
    #: The form of the output (default: csv)
    format: Literal["csv", "tsv", "jsonl"] | None
    #: Start the output with the column names
    header: bool | None
    #: The output's delimiter
    delimiter: str | None
    #: The output's text for null
    input_null: str | None
    #: The output's encoding (default: UTF-8)
    encoding: str | None
    #: Names for the columns
    columns: str | Sequence[str] | None
    #: Write bad rows to this local file as JSON Lines, and go on
    rejects: str | PathLike[str] | None
    #: Stop after this many rows
    limit: int | None
    #: Write this local file, whole or not at all; compressed by its extension
    output: str | PathLike[str] | None
    #: Also read names that start with _ or .
    hidden: bool | None
    #: Also read subdirectories
    recursive: bool | None
    #: Do not add key=value directories as last columns
    no_partition_columns: bool | None
    #: Read only what earlier runs with this file did not
    state: str | PathLike[str] | None
    #: Read only what matches
    glob: str | Sequence[str] | None
    #: The most partitions to work on at once (default: by the cores)
    parts: int | None
    #: Write to postgresql://..., sqlite:FILE, odbc:STRING or a saved connection
    to: str | None
    #: The table that gets the rows, all or none
    table: str | None
    #: How they enter it (default: insert)
    export_mode: Literal["insert", "replace", "upsert"] | None
    #: What upsert matches rows by (default: the primary key)
    key: str | Sequence[str] | None
    #: Let replace empty the table
    allow_empty: bool | None


class LoadOptions(TypedDict, total=False):
    #: The syntax of the files in DIR (default: csv)
    dialect: str | None
    #: Their text for null (default: the dialect's)
    null: str | None
    #: Their delimiter, such as ';', '\t' or '\001'
    stored_delimiter: str | None
    #: Each of them starts with the column names
    stored_header: bool | None
    #: Their codec: gzip, deflate, bzip2, snappy, lz4, zstd, lzo, lzop or custom
    compress: str | None
    #: For custom: a program that compresses them, such as 'xz -3'
    codec_command: str | None
    #: The extension of the files that this command is for
    codec_extension: str | None
    #: The form of the input (default: csv)
    format: Literal["csv", "tsv", "jsonl"] | None
    #: Each input starts with the column names
    header: bool | None
    #: The input's delimiter
    delimiter: str | None
    #: The input's text for null
    input_null: str | None
    #: The input's encoding (default: UTF-8)
    encoding: str | None
    #: Names for the columns
    columns: str | Sequence[str] | None
    #: Write bad rows to this local file as JSON Lines, and go on
    rejects: str | PathLike[str] | None
    #: Stop after this many rows
    limit: int | None
    #: Read these local files, plain or compressed, not standard input
    input: str | PathLike[str] | Sequence[str | PathLike[str]] | None
    #: Pass over this many lines at the start of each input
    skip_lines: int | None
    #: The format of the files (default: text)
    file_format: str | None
    #: The columns' types in Parquet (default: string)
    schema: str | None
    #: What a SequenceFile's codec is applied to (default: block)
    sequence_compression: Literal["block", "record"] | None
    #: Their number (default: one for each 128 MiB)
    parts: int | None
    #: Write key=value directories by this column; may be repeated
    partition_by: str | Sequence[str] | None
    #: Add to what DIR holds
    append: bool | None
    #: Replace what DIR holds
    overwrite: bool | None
    #: Let --overwrite replace data with no rows
    allow_empty: bool | None
    #: Read postgresql://..., sqlite:FILE, odbc:STRING or a saved connection
    from_: str | None
    #: The table to read there
    table: str | None
    #: Or a query
    query: str | None
    #: Read ranges of this column in parallel
    split_by: str | None
    #: The connections for that (default: 4)
    readers: int | None
    #: Append only rows past the last run's, by this column
    incremental: str | None
    #: Start past this value if DIR has no mark yet
    last_value: str | None
    #: For transactions that could commit below the mark (default: 1m)
    wait_for_writers: str | timedelta | None


class SplitsOptions(TypedDict, total=False):
    #: The most partitions to make (default: one for each 128 MiB)
    parts: int | None
    #: That of files with a custom codec, which stay whole
    codec_extension: str | None
    #: Also take names that start with _ or .
    hidden: bool | None
    #: Also take subdirectories
    recursive: bool | None
    #: Take only what matches
    glob: str | Sequence[str] | None
