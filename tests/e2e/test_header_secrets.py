"""Secrets in the URLs among a message's headers."""

import json

import pytest


@pytest.mark.parametrize(
    "url",
    [
        "https://h/b?sv=1&sig=SECRET&se=2",
        "https://h/b?X-Amz-Signature=SECRET&X-Amz-Security-Token=SECRET",
        "webhdfs://h/a?op=OPEN&delegation=SECRET",
        "jdbc:sqlserver://h;user=me;password=SECRET;x=1",
        "see https://me:SECRET@h/#access_token=SECRET for more",
        "https://h/?keyword=a&design=b&passenger=c&key=",
    ],
)
@pytest.mark.parametrize("escapes", [False, True])
def test_they_are_in_no_result_and_no_errors_file(howdah, local, tmp_path, url, escapes):
    headers = {"from": url, "more": {"text": json.dumps([url])}}
    path = {"path": local.write("f")}
    text = "".join(
        json.dumps(headers | rest) + "\n" for rest in (path, {"status": "skipped"}, {"n": 1})
    )
    if escapes:
        text = text.replace("&", r"\u0026").replace("/", r"\/")
    result = howdah("list", "--stdin", "--errors", "bad", stdin=text, status=1)
    lines = [*result.lines, json.loads((tmp_path / "bad").read_text())]
    hidden = url.replace("SECRET", "***")
    assert [(line["from"], line["more"]) for line in lines] == 3 * [
        (hidden, {"text": json.dumps([hidden])})
    ]


def test_a_files_name_and_a_body_stay_as_they_are(howdah, local):
    message = {"path": local.write("a?key=1"), "body": "https://h/?sig=1", "status": "skipped"}
    assert howdah.ok("list", "--stdin", stdin=[message]).lines == [message]
