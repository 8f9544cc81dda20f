import pytest

import toolvane as tv


def get(path="/x", name="", summary="", **fields):
    operation = {"operationId": name, "summary": summary, **fields}
    spec = {"openapi": "3.1.0", "paths": {path: {"get": operation}}}
    return tv.application(spec, server="api")


def permission(app, **settings):
    with tv.Executor(app, {"servers": {"api": settings}}) as executor:
        return executor.permission(app.tools[0])


@pytest.mark.parametrize(
    "summary",
    [
        *("Send an SMS", "Sends SMS", "Deletes the user", "Modifies a rule", "Place an order"),
        *("This endpoint allows you to cancel an order", "Gets or creates a session", "Log out"),
        *("Fetch a message and delete it", "Turn off lights", "Trigger a build", "De\u200blete it"),
        *(
            "删除员工",
            "删员工",
            "将员工移出部门",
            "員工離職",
            "刪除員工",
            "根据ID删除员工",
            "批量修改状态",
            "發送簡訊",
            "用户注册",
            "删除记录",
        ),
        *(
            "查询并删除订单",
            "更新状态",
            "设置用户状态",
            "清空历史记录",
            "根据查询条件删除",
            "新增訂單",
        ),
    ],
)
def test_a_summary_can_ask_for_a_change(summary):
    app = get(summary=summary)
    assert not app.tools[0].read_only
    assert permission(app).verdict == "ask"


@pytest.mark.parametrize(
    "summary",
    [
        *("List the messages that were sent", "Updates for a device", "Set of colours"),
        *("Release notes", "Get the users who may create or delete a page", "Transfer history"),
        *("Runs the payslip report", "Execute a query", "Clean Air Act Map Service"),
        *(
            "查询员工",
            "查詢員工",
            "获取已删除的员工",
            "根据创建时间查询订单",
            "退款列表",
            "發送記錄查詢",
        ),
        *("获取最后更新时间", "支付状态", "获取用户设置"),
    ],
)
def test_a_summary_can_speak_of_a_change_and_still_read(summary):
    assert permission(get(summary=summary)).verdict == "allow"


@pytest.mark.parametrize(
    ("path", "reads"),
    [
        *(("/sendsms", False), ("/deleteuser", False), ("/yuangong/shanchu", False)),
        *(("/员工/删除", False), ("/senders", True), ("/deleteditems", True)),
    ],
)
def test_a_path_alone_can_ask_for_a_change(path, reads):
    assert get(path).tools[0].read_only == reads


def test_a_read_may_say_what_it_accepts():
    assert get(name="checkNumber", summary="Accepts a number and looks it up").tools[0].read_only
    assert not get(name="invitation", summary="Accepts an invitation").tools[0].read_only


def returning(**properties):
    media = {"application/json": {"schema": {"type": "object", "properties": properties}}}
    return {"responses": {"200": {"description": "OK", "content": media}}}


@pytest.mark.parametrize(
    "operation",
    [
        {"name": "GetSecret"},
        {"name": "listSitePsks"},
        {"name": "getApiKeyById"},
        {"path": "/clusters/{id}/kubeconfig"},
        {"path": "/vaults/{vault}/items/{item}"},
        {"path": "/v1/secret/data/{path}"},
        {"summary": "Get an item, with its password"},
        {"summary": "Get the value of a secret"},
        {"summary": "获取应用密钥"},
        returning(private_key={"type": "string"}),
    ],
)
def test_a_read_that_hands_out_secrets_needs_leave(operation):
    app = get(**operation)
    assert app.tools[0].read_only
    assert app.tools[0].idempotent
    assert permission(app).verdict == "ask"
    assert "secrets" in permission(app).reason
    assert permission(app, allow=["*"]).verdict == "allow"


@pytest.mark.parametrize(
    "operation",
    [
        {"name": "getPasswordPolicy"},
        {"name": "getPublicKey"},
        {"path": "/tokens/{address}"},
        {"path": "/baskets/{basket}/items/{item}", "summary": "Get an item, with its price"},
        {"summary": "Get the user for an API key"},
        {"summary": "Returns the badges of the user associated with the given access token"},
        returning(password={"type": "string", "writeOnly": True}),
    ],
)
def test_a_read_may_speak_of_secrets(operation):
    assert permission(get(**operation)).verdict == "allow"
