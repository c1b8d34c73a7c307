import base64
import json
import textwrap
from urllib.parse import quote

import pytest

from gate.execution.secret_files import load_secrets, parse_dotenv_secrets
from gate.git.repository import open_repository
from gate.pipeline import REGISTRY
from gate.support.secrets import MASK, Redactor, get_environment_secrets
from tests.support.secrets import generate_private_key, generate_token

SECRET = generate_token("<a32>")


def redact_with(text, **environment):
    return Redactor(get_environment_secrets(environment)).redact(text)


@pytest.mark.parametrize(
    "name",
    """DB_PASS GH_PAT API_KEY_PROD PGPASSWORD MYSQL_PWD DBPASS APIKEY NPM_AUTH npm_config__authToken
    db_password apiKey REGISTRY_CREDENTIALS DEPLOY_CREDS SSH_PASSPHRASE VAULT_SECRET_ID""".split(),
)
def test_secret_variable_name(name):
    assert redact_with(f"got {SECRET}.", **{name: SECRET}) == f"got {MASK}."


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOKENIZERS_PARALLELISM", "true"),
        ("AUTH_PORT", "5432"),
        ("DB_PASS", "localhost"),
        ("SECRET_STAGE", "production"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/home/anna/keys/prod-2024.json"),
        ("TLS_KEY", "certs/server1.key"),
        ("AUTH_USER", "deploy-bot-2"),
        ("TOKEN_URL", "https://login.example.com/oauth2/token"),
        ("GIT_AUTHOR_NAME", "Anna Smith"),
        ("GIT_CONFIG_KEY_0", "safe.directory"),
        ("PROXY_BYPASS", "intranet-01"),
        ("GITHUB_SHA", generate_token("<h40>")),
        ("PWD", "/tmp/XQZWJKLMNOP"),
    ],
)
def test_ordinary_value_stays_readable(name, value):
    assert redact_with(f"got '{value}'", **{name: value}) == f"got '{value}'"


@pytest.mark.parametrize(
    "template",
    [
        "postgresql+asyncpg://app:{}@db1.example.com:5432/shop",
        "redis://:{}@db1.example.com/0",
        "https://{}@db1.example.com/42",
        "app:{}@tcp(db1.example.com:3306)/shop",
        "jdbc:postgresql://db1.example.com/shop?user=app&password={}&ssl=true",
        "Server=db1.example.com;Uid=app;Pwd={};",
        "host=db1.example.com password='{}'",
        '{{"host": "db1.example.com", "login": {{"token": "{}"}}}}',
    ],
)
def test_only_the_credential_of_a_connection_string_is_redacted(template):
    redacted = redact_with(f"{SECRET} on db1.example.com", DATABASE=template.format(SECRET))

    assert redacted == f"{MASK} on db1.example.com"


def test_each_password_in_a_url_list_is_redacted():
    urls = "amqp://app:a7,b@8@mq1,amqp://app:c9%2Fd0e1@mq2"

    assert redact_with("a7,b@8 c9/d0e1 mq1", BROKERS=urls) == f"{MASK} {MASK} mq1"


def test_webhook_path_is_redacted():
    url = "https://chat.example.com/hooks/"

    assert redact_with(url + SECRET, CHAT_WEBHOOK_URL=url + SECRET) == url + MASK


def test_base64_with_a_leading_slash_is_not_a_path():
    assert redact_with(f"got /{SECRET}", API_KEY=f"/{SECRET}") == f"got {MASK}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"'{SECRET[:12]}...{SECRET[-13:]}'", "'@...@'"),
        (f"'{SECRET[:4]}[23 chars]{SECRET[-5:]}'", "'@[23 chars]@'"),
        (f"assert '{SECRET[:6]}…", "assert '@…"),
        (f"{SECRET[20:]} was rejected", "@ was rejected"),
        (f"expected:<{SECRET[:10]}[{SECRET[10:20]}]{SECRET[20:]}>", "expected:<@[@]@>"),
        ("\n+ ".join(textwrap.wrap(SECRET, 16)), "@\n+ @"),
    ],
    ids=["pytest", "unittest", "clipped-end", "clipped-start", "junit", "wrapped"],
)
def test_fragments_are_redacted(text, expected):
    assert redact_with(text, API_KEY=SECRET) == expected.replace("@", MASK)


@pytest.mark.parametrize(
    "encode",
    [str, repr, json.dumps, lambda text: repr(json.dumps(text)), lambda text: repr(text.encode())],
    ids=["plain", "repr", "json", "json-in-repr", "bytes"],
)
def test_escaped_multiline_value_is_redacted(encode):
    value = 'q7Z\nx"9é\\k2\r\nW4m'

    assert redact_with(encode(value), API_KEY=value).strip("b'\"") == MASK


def test_url_encoded_value_is_redacted():
    assert redact_with(quote("a7/b@8 c&9"), DB_PASS="a7/b@8 c&9") == MASK


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("prefix", ["", "a", "ab", "deploy:"])
@pytest.mark.parametrize("secret", [SECRET, "k7?>Q~x9??Zp", "hunter2"])
def test_base64_is_redacted_at_any_offset(encode, prefix, secret):
    encoded = encode(f"{prefix}{secret}\n".encode()).decode()

    redacted = redact_with(f"sent {encoded}.", DB_PASS=secret)

    # At most one character on each side shares its bits with the secret.
    before, after = redacted.removeprefix("sent ").split(MASK)
    assert len(before) <= len(prefix) * 4 // 3 + 1
    assert len(after.rstrip("=.")) <= 3


@pytest.mark.parametrize("encode", [base64.b64encode, base64.b16encode])
@pytest.mark.parametrize("secret", [SECRET, "s3cr"])
def test_wholly_encoded_value_is_redacted(encode, secret):
    assert redact_with(f"'{encode(secret.encode()).decode()}'", DB_PASS=secret) == f"'{MASK}'"


@pytest.mark.parametrize("separator", ["", " "], ids=["hex", "node-buffer"])
def test_lower_case_hexadecimal_is_redacted(separator):
    encoded = separator.join(f"{byte:02x}" for byte in SECRET.encode())
    assert redact_with(f"<{encoded}>", DB_PASS=SECRET) == f"<{MASK}>"


def test_long_secret_does_not_mask_hashes_and_numbers():
    text = " ".join(generate_token("4<h1>5<h1>6<h1>7<h1>", seed) for seed in range(300))
    assert redact_with(text, SIGNING_KEY=generate_token("<a8000>")) == text


def test_basic_credentials_from_any_source_are_redacted():
    credentials = base64.b64encode(b"deploy:from-a-vault").decode()
    text = "{'Authorization': 'Basic %s'} Basic authentication, Basic validation1"
    assert redact_with(text % credentials) == text % MASK


def test_private_key_in_the_environment_does_not_hide_another():
    other_key = generate_private_key(seed=1)

    redacted = redact_with(other_key, SIGNING_KEY=generate_private_key())

    assert not any(line in redacted for line in other_key.splitlines()[1:-1])


@pytest.mark.parametrize(
    ("password", "text", "expected"),
    [
        ("test", "1 test in tests/test_a.py: 'test'", "1 test in tests/test_a.py: '@'"),
        ("shipping", "src/shipping.py test_shipping: shipping", "src/shipping.py test_shipping: @"),
        ("hunter2", "login with hunter2 failed", "login with @ failed"),
        ("Password123!", "Password expired: Password123!", "Password expired: @"),
        ("my-shop-dev-secret", "my-shop-dev/a.py my-shop-dev-secret", "my-shop-dev/a.py @"),
        ("correct horse battery staple", "correct: 'correct hors...'", "correct: '@...'"),
        ("x9Q====7", "========== FAILURES", "========== FAILURES"),
    ],
)
def test_words_of_a_password_stay_readable_elsewhere(password, text, expected):
    assert redact_with(text, DB_PASS=password) == expected.replace("@", MASK)


def test_pseudonyms_distinguish_secrets_and_skip_heuristics():
    redactor = Redactor(
        get_environment_secrets({"A_KEY": f"{SECRET}-11a1", "B_KEY": f"{SECRET}-22b2"})
    )
    tokens = [generate_token("ghp_<a36>", seed) for seed in range(2)]

    assert redactor.pseudonymize(f"{SECRET}-11a1 {SECRET[9:]}-22b2") == (
        "[redacted:A_KEY] [redacted:B_KEY]"
    )
    assert len({*tokens, *map(redactor.pseudonymize, tokens)}) == 4
    assert redactor.pseudonymize("Unexpected token: 'else'") == "Unexpected token: 'else'"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("export DB_PASS=a1b2c3 # comment\r\nHOST=db\r\n", "a1b2c3"),
        ("DB_PASS = 'a1 #b2'", "a1 #b2"),
        ('DB_PASS="a1\r\nb2"\r\n', "a1\nb2"),
        ('DB_PASS="a1\\nb2\\"c3"', 'a1\nb2"c3'),
        ("EMPTY_KEY=\nDB_PASS=a1b2#c3", "a1b2#c3"),
        ('BROKEN="\nDB_PASS=a1b2c3', "a1b2c3"),
        (f"PAYMENTS={SECRET}", SECRET),
    ],
    ids=range(7),
)
def test_dotenv_syntax(text, expected):
    assert expected in [secret.value for secret in parse_dotenv_secrets(text)]


def test_only_untracked_dotenv_files_are_loaded(project):
    project.start({".gitignore": ".env*\nlocal/\n", "test.env": "TRACKED_KEY=a1b2c3"})
    loaded = [".env", ".env.local", ".envrc", "api/.env", "local/deep/prod.env"]
    skipped = [".env.example", "node_modules/a/.env", "local/notes.txt"]
    project.write({name: f"API_KEY=from {name}" for name in loaded + skipped})
    project.run_shell("mkfifo .env.pipe")

    with open_repository(project.root) as repository:
        secrets = load_secrets(repository, REGISTRY, {})

    assert sorted(secret.value.split()[1] for secret in secrets) == loaded


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".aws/credentials", "[default]\nregion = eu-west-1\naws_secret_access_key = tiger-1"),
        (".docker/config.json", '{"auths": {"example.com": {"auth": "tiger-1"}}}'),
        (".git-credentials", "https://example.org\nhttps://ann:tiger-1@example.com\n"),
    ],
    ids=range(3),
)
def test_credentials_in_the_home_directory_are_loaded(project, tmp_path, name, text):
    file = tmp_path / "home" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)

    with open_repository(project.start({}).root) as repository:
        secrets = load_secrets(repository, REGISTRY, {"HOME": str(tmp_path / "home")})

    assert {secret.value for secret in secrets} == {"tiger-1"}


def test_untracked_secret_settings_files_are_loaded(project):
    project.start({".gitignore": "*\n"})
    files = {
        ".pypirc": "[pypi]\npassword = tiger-1",
        ".streamlit/secrets.toml": '[db]\npassword = "tiger-2"',
        "config/credentials.yml": "test:\n  api_key: tiger-3\n  region: eu-west-1",
        "prod.tfvars": 'db_password = "tiger-4"',
        "node_modules/a/secrets.yml": "password: tiger-5",
        "secrets.toml.example": 'password = "tiger-6"',
    }
    project.write(files)

    with open_repository(project.root) as repository:
        secrets = load_secrets(repository, REGISTRY, {})

    assert {secret.value for secret in secrets} == {"tiger-1", "tiger-2", "tiger-3", "tiger-4"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("secrets.json", '{"password":"tiger-1","region":"eu-west-1","build":"a1b2c3d4e5f6a7b8"}'),
        ("api/credentials.json", '[{"installed": {"client_secret": "tiger\\u002d1"}}]'),
        ("app.local.json", '\ufeff{ // comment\n"apiKeys": {"billing": ["tiger-1"]},}'),
        ("local.settings.json", '{"Values": {"Database": "Server=db;Pwd=tiger-1"}}'),
        (".npmrc", "always-auth=true\n//npm.example.com:4873/:_authToken=tiger-1"),
        (".npmrc", '@shop:registry=https://npm.example.com\n_auth = "tiger-1"'),
        (".yarnrc.yml", "npmScopes:\n  shop:\n    npmAuthToken: tiger-1"),
        (".netrc", "machine a login b password tiger-1 port 22\nmachine a login c"),
        (".netrc", '# the password follows\ndefault\n\tpassword\n\t"tiger\\-1"'),
    ],
    ids=range(9),
)
def test_settings_file_yields_only_values_with_secret_names(project, name, text):
    project.start({".gitignore": "*\n"}).write({name: text})

    with open_repository(project.root) as repository:
        secrets = load_secrets(repository, REGISTRY, {})

    assert {secret.value for secret in secrets} == {"tiger-1"}


def test_invalid_json_and_tool_caches_yield_no_secrets(project):
    project.start({".gitignore": "*\n"})
    project.write(
        {
            "secrets.json": '{"password": ',
            "deep.local.json": "[" * 100_000,
            ".mypy_cache/3.15/secrets.data.json": '{"token_hex": {"type_ref": "builtins.str"}}',
        }
    )

    with open_repository(project.root) as repository:
        assert load_secrets(repository, REGISTRY, {}) == []


def test_credential_files_of_the_home_directory_are_loaded(project):
    project.start().write(
        {"../home/.netrc": "default password tiger-1", "../home/.npmrc": "_auth=tiger-2"}
    )

    with open_repository(project.root) as repository:
        secrets = load_secrets(repository, REGISTRY, {"HOME": str(project.root.parent / "home")})

    assert {secret.value for secret in secrets} == {"tiger-1", "tiger-2"}


def test_dotenv_files_of_submodules_and_parent_directories_are_loaded(project):
    project.start(shell="git init -q library; git -C library commit -q --allow-empty -m one")
    loaded = ["../.env", "library/api/.env"]
    project.write({name: f"API_KEY=from {name}" for name in loaded} | {".gitmodules": ""})

    with open_repository(project.root) as repository:
        secrets = load_secrets(repository, REGISTRY, {})

    assert sorted(secret.value.split()[1] for secret in secrets) == loaded


@pytest.mark.parametrize(
    "escaped", ["k7&lt;Q&amp;x9&#x27;Zp2", "k7&lt;Q&amp;x9&#39;Zp2", "k7%3CQ%26x9'Zp2"]
)
def test_redacts_html_and_javascript_escapes(escaped):
    redactor = Redactor(get_environment_secrets({"SMTP_PASSWORD": "k7<Q&x9'Zp2"}))
    assert redactor.redact(f"sent {escaped} twice") == f"sent {MASK} twice"


@pytest.mark.parametrize("name", ["MAX_TOKENS", "SORT_KEY", "CACHE_KEY", "PASS_THROUGH"])
def test_ignores_settings_whose_names_resemble_secrets(name):
    assert get_environment_secrets({name: "created_at"}) == ()
