"""`in` takes what users would try: an id or a tool."""

import toolvane as tv


def test_a_catalog_and_a_toolset_hold_their_ids_and_tools(example_specs, folder):
    catalog = tv.Catalog.build(example_specs, folder)
    tool = catalog.tool("payments/createRefund")
    toolset = tv.Toolset([tool], "openai")
    for container in catalog, toolset:
        assert tool.id in container
        assert catalog.tool(tool.id) in container
        assert [it for it in ("payments/absent", "", "\udc80", None, [7]) if it in container] == []
    assert next(iter(toolset.tools)) in toolset
    catalog.remove("payments")
    assert (tool.id in catalog, tool in catalog) == (False, False)
