"""JUnit XML: a suite for each spec, with a case for each problem."""

import re
import sys
from collections.abc import Container, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from toolvane.cli.reporting.checked import CheckedSource, from_here, with_pointer

# XML 1.0 cannot hold these even as references, and the C1 controls would reach a terminal.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def show(results: Sequence[CheckedSource], failing: Container[str]) -> None:
    """A problem whose severity is not `failing` is a case that passes, with its message."""
    root = Element("testsuites", name="toolvane")
    for each in results:
        suite = SubElement(root, "testsuite", name=each.source)
        for problem in each.problems:
            file, name = from_here(each.file_of(problem)), f"{problem.code} at #{problem.pointer}"
            case = SubElement(suite, "testcase", classname=each.source, name=name, file=file)
            if problem.line:
                case.set("line", str(problem.line))
            if problem.severity in failing:
                detail = SubElement(case, "failure", type=problem.code, message=problem.message)
            else:
                detail = SubElement(case, "system-out")
            detail.text = f"{problem.severity}: {with_pointer(problem)}"
        if not each.problems:
            SubElement(suite, "testcase", classname=each.source, name="no problems")
    for group in (root, *root):
        group.set("tests", str(len(group.findall(".//testcase"))))
        group.set("failures", str(len(group.findall(".//failure"))))
        group.set("errors", "0")
    indent(root)
    text = _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], tostring(root, "unicode"))
    sys.stdout.buffer.write(f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode())
