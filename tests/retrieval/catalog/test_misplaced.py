"""An operation that is indented into the wrong place is valid YAML, and must still be reported."""

import pytest

import toolvane as tv

START = """\
openapi: 3.0.3
info: {title: Shop, version: '1'}
paths:
  /orders:
    get:
      operationId: listOrders
      responses:
        '200':
          description: ok
"""
OPERATION = "post: {operationId: createOrder}"
PATH = "/refunds: {post: {operationId: createRefund}}"


def build(folder, last_line):
    (folder / "shop.yaml").write_text(START + last_line, encoding="utf-8")
    return tv.Catalog.build(folder / "shop.yaml", folder / "apis")


@pytest.mark.parametrize(
    ("line", "indentation", "pointer"),
    [
        (OPERATION, 0, "/post"),
        (OPERATION, 2, "/paths/post"),
        (OPERATION, 6, "/paths/~1orders/get/post"),
        (OPERATION, 8, "/paths/~1orders/get/responses/post"),
        (OPERATION, 10, "/paths/~1orders/get/responses/200/post"),
        ("requestBody: {content: {}}", 4, "/paths/~1orders/requestBody"),
        (f"components:\n  {PATH}", 0, "/components/~1refunds"),
        (f"\u3000{PATH}", 0, "/\u3000~1refunds"),
        (PATH, 0, "/~1refunds"),
        (PATH, 4, "/paths/~1orders/~1refunds"),
        (PATH, 6, "/paths/~1orders/get/~1refunds"),
        (PATH, 8, "/paths/~1orders/get/responses/~1refunds"),
    ],
)
def test_a_misplaced_operation_is_reported(tmp_path, line, indentation, pointer):
    catalog = build(tmp_path, " " * indentation + line)
    [skipped] = catalog.report.skipped
    assert (skipped.pointer, [tool.name for tool in catalog]) == (pointer, ["listOrders"])
    assert "check its indentation" in skipped.reason


@pytest.mark.parametrize("line", [f"    {OPERATION}", f"  {PATH}", f"  options: {{{OPERATION}}}"])
def test_one_in_its_place_is_not(tmp_path, line):
    catalog = build(tmp_path, line)
    assert (len(catalog), catalog.report.skipped) == (2, ())


def test_a_field_that_only_has_a_methods_name_is_not(tmp_path):
    assert build(tmp_path, "      options: {auth: false}").report.skipped == ()
