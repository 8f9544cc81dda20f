import pytest

from toolvane.masking import is_secret_name


@pytest.mark.parametrize(
    "name",
    [
        "API_KEY",
        "GITHUB_PAT",
        "PGPASSWORD",
        "accessToken",
        "X-Api-Key",
        "Authorization",
        "hapikey",
        "SECRET_KEY_BASE",
        "GITHUB_TOKEN_2",
        "MYSQL_PWD",
        "--api-key",
        "API_KEYS",
        "SLACK_WEBHOOK_URL",
        "JSESSIONID",
        "ENCRYPTIONKEY",
        "WALLET_MNEMONIC",
        "SEED_PHRASE",
        "GITHUB_OAUTH",
        "数据库密码",
    ],
)
def test_a_name_says_that_it_is_a_credential(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    [
        "MAX_TOKENS",
        "GIT_AUTHOR_NAME",
        "PATH",
        "PWD",
        "TOKEN_URL",
        "AUTH_TYPE",
        "KEY_FILE",
        "sortKey",
        "page_token",
        "keyword",
        "JIRA_PROJECT_KEY",
        "TOKENIZERS_PARALLELISM",
        "BYPASS_CACHE",
        "KEY_COLUMN",
        "TOKEN_ENCODING",
        "MAX_OUTPUT_TOKEN",
        "SSH_AUTH_SOCK",
        "OAUTH_ISSUER",
        "Idempotency-Key",
    ],
)
def test_a_name_only_resembles_one(name):
    assert not is_secret_name(name)
