"""The commands of the codecs that DuckDB lacks and that Spark has only slowly or not at all."""

from bench.contestant import Command
from bench.forms import Form
from bench.jobs import IN_A_FORM, Job, Kind
from tools.workspace import tool


class CodecCommand(Command):
    """It only compresses or decompresses, and looks at no row."""

    name = "codec-command"
    kinds = IN_A_FORM

    def install(self) -> str:
        return "bzip2 and lzop from conda-forge"

    def command(self, job: Job) -> list[str]:
        program = tool(Form.of(job.form).compress)
        flags = "-c" if job.kind == Kind.LOAD_FORM else "-dc"
        return ["sh", "-c", 'exec "$0" "$1" "$2" > "$3"', program, flags, job.source, job.target]
