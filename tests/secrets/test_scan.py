import json

import pytest

from gate.support.secrets import MASK, get_environment_secrets, redact
from gate.support.secrets.formats import DOCUMENTED_EXAMPLES, FORMATS
from gate.support.secrets.scan import find_secrets
from tests.support.secrets import generate_private_key, generate_token

TEMPLATES = """
ghp_<a36> github_pat_<a22>_<a59> glpat-<u20> ATATT3x<u170> CCIPAT_<a22>_<h40> bkua_<h40> squ_<h40>
npm_<a36> pypi-AgEIcHlwaS5vcmc<u150> rubygems_<h48> oy2<l43> cio<a32> dckr_pat_<u27> AKCp<a69>
AKIA<U16> aws_secret_access_key=<b40> ABSKQmVkcm9ja0FQSUtleS<b90> AIza<u35> GOCSPX-<u28> ya29.<u120>
AccountKey=<b86>== SharedAccessKey=<b43>= dop_v1_<h64> cfut_<a48> HRKU-<u60> nfp_<a36>
vcp_<a56> fm2_<b200> tskey-auth-<a12>-<a32> hvs.<u90> <a14>.atlasv1.<a67> pul-<h40> dp.st.dev.<a43>
ops_eyJ<a300> AGE-SECRET-KEY-1<U58> sbp_<h40> sb_secret_<u31> pscale_pw_<u43> dapi<h32>
sk-ant-api03-<u93>AA sk-proj-<u156> sk-<a48> sk-or-v1-<h64> hf_<a34> gsk_<a52> xai-<a80> pplx-<a48>
r8_<a37> lsv2_pt_<h32>_<h10> pcsk_<a6>_<a63> sk_live_<a24> sq0csp-<u43> shpat_<h32>
access_token$production$<l16>$<h32> xoxb-<d12>-<d13>-<a24> xapp-1-<U11>-<d13>-<h64>
https://hooks.slack.com/services/T<U8>/B<U8>/<a24> https://discord.com/api/webhooks/<d18>/<u68>
<d10>:AA<u33> SK<h32> TWILIO_AUTH_TOKEN=<h32> SG.<u22>.<u43> xkeysib-<h64>-<a16> sntryu_<h64>
glsa_<a32>_<h8> glc_<b100> NRAK-<U27> DD_API_KEY=<h32> PMAK-<h24>-<h34> lin_api_<a40> ntn_<d11><a35>
figd_<u40> pat<a14>.<h64> pat-na1-<h8>-<h4>-<h4>-<h4>-<h12>
ghs_<d7>_eyJ<u33>.eyJ<u380>.<u86> glcbt-eyJ<u90>.eyJ<u200>.<u342> cmVmd<a59> bedrock-api-key-<b400>
AQ.Ab<u48> AZURE_OPENAI_KEY=<a52>JQQJ99<a26> <a3>8Q~<u24>.<u4>~<u4> sk_org_live_<a99> whsec_<a32>
MTIzNDU2Nzg5MDk4NzY1NDMyMQ.<u6>.<u38> ddpat_<a22>_<a49> ddapp_<a34> accessKeySecret=<a30>
GR1348941<u20> fo1_<u43> sk-service-ci-bot-<a20>T3BlbkFJ<a20> SQUARE_ACCESS_TOKEN=EAAA<u60>
https://hooks.slack.com/workflows/T<U8>/A<U10>/<d18>/<a24>
"""
VARIANTS = """
glpat-<u27>.01.<l9> glwt-<u20> bkua_<a53> bkct_<a20>.<a52> fm1r_<b200> tskey-webhook-<a12>-<a32>
dp.said.<a43> AGE-SECRET-KEY-PQ-1<U58> sbp_oauth_<h40> shpua_<h32> sntrya_<h64> sntryi_<h64>
sntrys_eyJ<b120>=_<b43> https://discord.com/api/v10/webhooks/<d18>/<u68> xoxe.xoxp-1-<a160>
HRKU-<h8>-<h4>-<h4>-<h4>-<h12> AccountKey=<a52>JQQJ99<a28>== AZDO_PAT=<a52>JQQJ99<a18>AZDO<a4>
figd_<u38> bkaj_<a333> bkpt_<a199> GR1348941<u27>.01.<l9> "EAAA<u60>
glffct-<u20> api_org_<a34> sk_prod_<a24> https://hooks.slack.com/triggers/T<U10>/<d13>/<h32>
"""
# Each is a prefix, the start of a documented example and the rest of the template.
EXAMPLES = """
gho_|16C7e42F292c|<a24> ghr_|1B4a2e778383|<a64> CCIPAT_<a22>_|8fb1e3510325|<h28>
AIza|SyDaGmWKa4Js|<u23> AIza|SyDOCAbC123d|<u23> AIza|SyDdVgKwhZl0|<u23>
AccountKey=|Eby8vdM02xNO|<b74>== AccountKey=|C2y6yDjf5/R+|<b74>== HRKU-|57dce771-afa|<h24>
HRKU-|AALJCYR7SRzP|<u48> vca_|BQuu9ChDu3n6|<a44> <a14>.atlasv1.|KmWckRfzeNmU|<a55>
dp.st.dev.|bAqhcVzrhy5c|<a31> AGE-SECRET-KEY-PQ-1|XX76JRALNLXD|<U46> sb_secret_|N7UND0UgjKTV|<u19>
dapi|1234567890ab|<h20> sk-or-v1-|0e6f44a47a05|<h52> hf_|94wBhPGp6Krr|<a22>
sk_live_|4eC39HqLyjWD|<a12> whsec_|wRNftLajMZNe|<a20> whsec_|MfKQ9r8GKYqr|<a20>
xoxb-<d11>-<d11>-|pdFZKVeTuE8s|<a12> xoxp-111-222-333-|d6bc768406e5|<h20>
discord.com/api/webhooks/<d18>/|3d89bb7572e0|<h88> MTIzNDU2Nzg5MDk4NzY1NDMy.<u6>.|ZnCjm1XVW7vR|<u15>
<d9>:AA|HdqTcvCH1vGW|<a20> <d10>:AA|FD39kkdpWt3y|<a20> SG.|ngeVfQFYQlKU|<u10>.<u43>
"""
TOKEN = generate_token("ghp_<a36>")
KEY = generate_private_key()


def detect_formats(text):
    return [secret.format_name for secret, _ in find_secrets(text.encode())]


def test_detects_and_redacts_every_format():
    detected = []
    for template in TEMPLATES.split():
        token = generate_token(template)
        assert len(detect_formats(f'value = "{token}"')) == 1, template
        assert token[-12:] not in redact(f"got {token}."), template
        detected += detect_formats(token)
    assert sorted(detected) == sorted(token_format.name for token_format in FORMATS)


@pytest.mark.parametrize("template", VARIANTS.split())
def test_detects_the_whole_token_of_each_variant(template):
    token = generate_token(template)

    assert len(detect_formats(token)) == 1
    assert redact(f"got {token}.").endswith(f"{MASK}.")


@pytest.mark.parametrize(
    ("text", "expected_count"),
    [
        ('{\n  apiKey: "AIza<u35>",\n  authDomain: "shop.firebaseapp.com"\n}', 0),
        ('{"messagingSenderId": "1", "apiKey": "AIza<u35>"}', 0),
        ("FirebaseOptions(apiKey: 'AIza<u35>', appId: '1', messagingSenderId: '1')", 0),
        ('"api_key": [{"current_key": "AIza<u35>"}]', 0),
        ("<key>API_KEY</key>\n\t<string>AIza<u35></string>\n\t<key>GCM_SENDER_ID</key>", 0),
        ("VITE_FIREBASE_API_KEY=AIza<u35>\nGEMINI_API_KEY=AIza<u35>", 1),
        ('init({authDomain: "a"}); new GoogleGenAI({apiKey: "AIza<u35>"})', 1),
        ("FIREBASE_API_KEY=ghp_<a36>", 1),
    ],
    ids=range(8),
)
def test_only_firebase_keys_are_public(text, expected_count):
    assert len(detect_formats(generate_token(text))) == expected_count


def test_a_secret_made_of_short_words_is_redacted():
    assert redact(generate_token("<a3>8Q~<a11>.<a11>~<a10>")).endswith(f"8Q~{MASK}")


def test_ignores_documented_examples_but_not_other_keys_of_their_format():
    examples = [example.split("|") for example in EXAMPLES.split()]
    for prefix, start, rest in examples:
        assert detect_formats(generate_token(prefix + start + rest)) == [], start
        assert len(detect_formats(generate_token(prefix + start[::-1] + rest))) == 1, start
    assert sorted(start for _, start, _ in examples) == sorted(DOCUMENTED_EXAMPLES)


@pytest.mark.parametrize("template", ["ghp_<a36>", "AKIA<U16>", "shpat_<h32>", "sk-proj-<u156>"])
def test_random_tokens_are_not_classified_as_placeholders(template):
    assert (
        len(detect_formats("\n".join(generate_token(template, seed) for seed in range(1000))))
        == 1000
    )


@pytest.mark.parametrize("prefix", ["", "\\n", "%3D", "\\u0022", "TOKEN_", "\x1b[0m", "\x128", "é"])
def test_detects_a_token_after_an_escape_or_delimiter(prefix):
    assert detect_formats(prefix + TOKEN) == ["GitHub token"]


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "ghp_" + "0123456789abcdefghijklmnopqrstuvwxyz",
        "ghp_" + "zyxwvutsrqponmlkjihgfedcba9876543210",
        "ghp_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8",
        "ghp_" + "16C7e42F292c6912E7710c838347Ae178B4a",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "shpat_" + "deadbeef" * 4,
        "sk-proj-" + "this-is-not-a-real-key-and-only-shows-the-shape",
        "hf_" + "loadModelConfigurationForTokenizer",
        generate_token("<h40> <h64> sha512-<b86>=="),
        generate_token("task-<h48>"),
        generate_token("sk-service-<h40> <b75>/EAAA<a60>+<b11>"),
        generate_token("<b30>aAKIA<U16>b<b30>"),
        generate_token("glsa_iNValIdinValiDinvalid<a11>_<h8>"),
        generate_token("pk_live_<a24> sk_test_<a24> sk_org_test_<a99>"),
        generate_token("sb_publishable_<u31> sq0idp-<u22> age1<l58> LTAI<a20>"),
        generate_token("key = <a84>"),
        "MicrosoftExtensionsHosting.Models.Http2ConnectionSettingsProviderV2",
        generate_token("?X-Amz-Credential=AKIA<U16>%2F"),
        f'if text.startswith("{KEY[:31]}"):\n    return parse(text)',
        KEY[:97] + "...\n" + KEY[-30:],
        generate_private_key(kind="PUBLIC KEY"),
    ],
    ids=lambda text: text[:12],
)
def test_ignores_values_that_only_resemble_secrets(text):
    assert detect_formats(text) == []


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        KEY.replace("\n", "\r\n    "),
        json.dumps({"private_key": KEY}),
        " +\n".join(f'"{line}\\n"' for line in KEY.splitlines()),
        KEY.replace("-\n", "-\nProc-Type: 4,ENCRYPTED\n\n", 1),
    ],
    ids=["pem", "indented", "json", "concatenated", "with-headers"],
)
def test_a_private_key_has_the_same_value_in_every_encoding(text):
    [(secret, _)] = find_secrets(text.encode())
    [(plain, _)] = find_secrets(KEY.encode())

    assert secret.value == plain.value
    assert not any(line in redact(text) for line in KEY.splitlines()[1:-1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('password = "hunter2!"', 'password = "@"'),
        ("DB_PASSWORD: str = 'it\\'s mine'", "DB_PASSWORD: str = '@'"),
        ('const PASSWD: &\'static str = "hunter2!";', 'const PASSWD: &\'static str = "@";'),
        ('var apiKey string = "hunter2!"', 'var apiKey string = "@"'),
        ("secret := `hunter2!`", "secret := `@`"),
        ('{"pwd": "hunter2!", "user": "anna"}', '{"pwd": "@", "user": "anna"}'),
        ('env["PASSWORD"] = b"hunter2!"', 'env["PASSWORD"] = b"@"'),
        (f"é {TOKEN} \udcff", "é ghp_@ \udcff"),
        (f'+ "{KEY.splitlines()[2]}\\n"', '+ "@\\n"'),
    ],
    ids=range(9),
)
def test_redaction_preserves_the_surrounding_text(text, expected):
    assert redact(text) == expected.replace("@", MASK)
    assert redact(redact(text)) == redact(text)


def test_a_password_in_a_url_is_redacted():
    assert redact("postgres://app:hunter2@db/shop") == f"postgres://app:{MASK}@db/shop"


@pytest.mark.parametrize(
    "text",
    [generate_token("<h64>"), "https://example.com:8080/a@b", 'password = os.environ["PASSWORD"]'],
)
def test_redaction_preserves_text_without_secrets(text):
    assert redact(text) == text


def test_fully_redacts_a_secret_that_contains_another():
    secrets = get_environment_secrets(
        {"A_TOKEN": "12345678", "B_KEY": "12345678-more", "HOME": "/home/anna"}
    )

    assert redact("12345678-more in /home/anna", secrets) == f"{MASK} in /home/anna"
