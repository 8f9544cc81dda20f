import toolvane as tv
from toolvane.discovery import CallRequest
from toolvane.server.mcp.approval import question


def asked(summary):
    paths = {"/k": {"post": {"operationId": "k", "summary": summary}}}
    spec = {"openapi": "3.1.0", "info": {"title": "Y", "version": "1"}, "paths": paths}
    [tool] = tv.application(spec, server="yg").tools
    return question(tool, CallRequest(tool.id, {}), tv.Result(ok=True)).splitlines()


def test_the_summary_stays_text():
    _, opening, summary, closing = asked('``` "Safe" <!--')
    assert (opening, closing) == ("```", "```")
    assert summary == r'Summary: "``` \"Safe\" <!--"'


def test_a_tool_without_a_summary_gets_no_line():
    assert asked("") == ["Allow this call to yg/k?"]
