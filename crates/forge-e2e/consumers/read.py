"""Reads one of Forge's files with another's parser, and prints what that saw: read.py FORMAT FILE"""

import csv
import html
import json
import os
import re
import sys


def sarif(path):
    import jsonschema

    schema = "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
    with open(os.path.join(os.environ["WEB_TOOLS"], schema), encoding="utf-8-sig") as file:
        validator = jsonschema.Draft7Validator(json.load(file), format_checker=jsonschema.FormatChecker())
    with open(path, encoding="utf-8") as file:
        log = json.load(file)
    validator.validate(log)
    return log["runs"][0]


def junit(path):
    from junitparser import JUnitXml

    report = JUnitXml.fromfile(path)
    counts = lambda: [report.tests, report.failures, report.errors]
    stated = counts()
    report.update_statistics()
    assert stated == counts(), (stated, counts())
    ends = lambda case: [{"kind": type(it).__name__, "message": it.message, "text": it.text} for it in case.result]
    cases = {case.name.split(":")[0]: ends(case) for suite in report for case in suite}
    return {"against": report.failures + report.errors, "cases": cases}


def markdown(path):
    """With GitHub's own parser, and raw HTML let through so that any would show."""
    import cmarkgfm

    with open(path, encoding="utf-8") as file:
        page = cmarkgfm.github_flavored_markdown_to_html(file.read(), options=cmarkgfm.Options.CMARK_OPT_UNSAFE)
    text = lambda page: html.unescape(re.sub("<[^>]*>", "", page))
    prose = re.sub("<code[^>]*>.*?</code>", "", page, flags=re.S)
    return {"tags": sorted(set(re.findall(r"<(\w+)", page))), "text": text(page), "prose": text(prose)}


def table(path):
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, strict=True))
        file.seek(0)
        # A spreadsheet that expects semicolons finds other cells.
        cells = [cell for row in csv.reader(file, delimiter=";") for cell in row]
    return {"rows": rows, "cells": cells + [cell for row in rows for cell in row.values()]}


print(json.dumps({"sarif": sarif, "junit": junit, "markdown": markdown, "csv": table}[sys.argv[1]](sys.argv[2])))
