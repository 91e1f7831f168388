"""Jobs through howdah's Python functions, in a warm process. Each comes as a bench.calls.Call."""

import json

import howdah
from bench.drivers.serving import serve


def perform(call: str) -> int:
    operation, operands, options = json.loads(call)
    keywords = {name.replace("-", "_"): value for name, value in options.items()}
    if "from" in keywords:
        keywords["from_"] = keywords.pop("from")
    result = getattr(howdah, operation)(*operands.values(), **keywords)
    if operation == "list":
        return sum(entry["type"] == "file" for entry in result)
    if operation == "info":
        return int(result["files"])
    return int(result["bytes"]) if operation == "write" else 0


if __name__ == "__main__":
    serve(perform)
