"""The formats of providers' tokens."""

from msgspec import Struct


class Format(Struct, frozen=True):
    """`prefix` and `secret` are RE2 patterns without groups, for the public and secret parts."""

    name: str
    prefix: str
    secret: str


_HEX = "[0-9a-f]"
_B62 = "[0-9A-Za-z]"
_B64 = "[0-9A-Za-z+/]"
_B64URL = "[0-9A-Za-z_-]"
_JWT = rf"{_B64URL}{{10,}}\.{_B64URL}{{10,}}\.{_B64URL}{{40,}}"
_GITLAB = _B64URL + r"{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?"
_DIGITS_IN_B64 = "(?:[MNO][DTjz][AEIMQUYcgk][w-z0-5])"
_ASSIGN = r"""["'\]]{0,2}[ \t]{0,8}(?:=>|:=|[:=])[ \t]{0,8}["']?"""

# Publishable keys and test-mode keys are intentionally omitted.
FORMATS = (
    # Code hosts and CI
    Format("GitHub token", "gh[pousr]_", _B62 + "{36,}"),
    Format("GitHub installation token", r"ghs_\d+_", _JWT),
    Format("GitHub fine-grained token", "github_pat_", r"\w{82}"),
    Format("GitLab job token", "glcbt-", _JWT),
    Format("GitLab token", "gl(?:pat|dt|rt|rtr|ptt|cbt|oas|ft|ffct|imt|agent|soat|wt)-", _GITLAB),
    Format("GitLab runner registration token", "GR1348941", _GITLAB),
    Format("Atlassian API token", "AT[AC]TT3x", _B64URL + "{100,}(?:=[0-9A-F]{8})?"),
    Format("CircleCI token", f"CCIP(?:AT|RJ)_{_B62}{{20,24}}_", _HEX + "{40}"),
    Format("Buildkite token", "bk(?:ua|aa|aj|ar|ct|pat|pt|ps)_", r"[\w.-]{39,}\w"),
    Format("SonarQube token", "sq[apu]_", _HEX + "{40}"),
    # Package registries
    Format("npm token", "npm_", _B62 + "{36}"),
    Format("PyPI token", "pypi-Ag", _B64URL + "{60,}"),
    Format("RubyGems key", "rubygems_", _HEX + "{48}"),
    Format("NuGet key", "oy2", "[0-9a-z]{43}"),
    Format("crates.io token", "cio", _B62 + "{32}"),
    Format("Docker Hub token", "dckr_[po]at_", _B64URL + "{27,}"),
    Format("JFrog key", "AKCp", _B62 + "{69}"),
    Format("JFrog reference token", "cmVmd", _B62 + "{59}"),
    # Clouds and hosting
    Format("AWS access key", "A[KS]IA", "[0-9A-Z]{16}"),
    Format(
        "AWS secret key", "(?i:aws_?secret(?:_?key)?|secret_?access_?key)" + _ASSIGN, _B64 + "{40}"
    ),
    Format("Amazon Bedrock key", "ABSKQmVkcm9ja0FQSUtleS", _B64 + "{60,}={0,2}"),
    Format("Amazon Bedrock key", "bedrock-api-key-", _B64 + "{100,}={0,2}"),
    Format("Google API key", "AIza", _B64URL + "{35}"),
    Format("Google API key", r"AQ\.Ab", _B64URL + "{48,}"),
    Format("Google OAuth client secret", "GOCSPX-", _B64URL + "{28}"),
    Format("Google access token", r"ya29\.(?:c\.)?", _B64URL + "{60,}"),
    Format("Azure storage key", "AccountKey=", _B64 + "{86}=="),
    Format("Azure shared access key", "SharedAccessKey=", _B64 + "{43}="),
    # The marker `JQQJ99` is in the middle of the key. The prefix is a variable name, because
    # scanning base64 data is 40 times slower without one.
    Format(
        "Azure key",
        "(?i:key|pat|token)" + _ASSIGN,
        f"{_B62}{{52}}JQQJ99{_B62}{{26}}(?:{_B62}{{2}}==)?",
    ),
    Format("Microsoft Entra client secret", r"[\w.~-]{3}[78]Q~", r"[\w.~-]{31,34}"),
    Format("Alibaba Cloud secret", "(?i:access_?key_?secret)" + _ASSIGN, _B62 + "{30}"),
    Format("DigitalOcean token", "do[opr]_v1_", _HEX + "{64}"),
    Format("Cloudflare token", "cf(?:k|ut|at)_", _B62 + "{40,}"),
    Format("Heroku token", "HRKU-", _B64URL + "{36,}"),
    Format("Netlify token", "nf[pcoub]_", _B62 + "{36}"),
    Format("Vercel token", "vc[piark]_", _B62 + "{50,}"),
    Format("Fly.io token", "fm(?:1[ar]|2)_", _B64 + "{100,}={0,2}"),
    Format("Fly.io token", "fo1_", _B64URL + "{43}"),
    Format("Tailscale key", r"tskey-(?:api|auth|client|scim|webhook)-\w{8,20}-", _B62 + "{22,}"),
    # Infrastructure and secret stores
    Format("Vault token", r"hv[sbr]\.", _B64URL + "{24,}"),
    Format("HCP Terraform token", r"\.atlasv1\.", _B64URL + "{60,}"),
    Format("Pulumi token", "pul-", _HEX + "{40}"),
    Format(
        "Doppler token", r"dp\.(?:pt|ct|sa|said|scim|audit|st(?:\.[\w-]{2,35})?)\.", _B62 + "{40,}"
    ),
    Format("1Password service account token", "ops_eyJ", "[0-9A-Za-z+/_-]{100,}={0,2}"),
    Format("age secret key", "AGE-SECRET-KEY-(?:PQ-)?1", "[0-9A-Z]{58}"),
    # Databases
    Format("Supabase access token", "sbp_(?:oauth_)?", _HEX + "{40}"),
    Format("Supabase secret key", "sb_secret_", _B64URL + "{31,}"),
    Format("PlanetScale secret", "pscale_(?:tkn|pw|oauth)_", _B64URL + "{32,}"),
    Format("Databricks token", "dapi", _HEX + "{32}"),
    # AI providers
    Format("Anthropic key", r"sk-ant-[a-z]{3,5}\d\d-", _B64URL + "{80,}"),
    Format("OpenAI key", "sk-(?:proj|svcacct|admin)-", _B64URL + "{40,}"),
    # The prefix ends with the account's name. The marker excludes names such as `sk-service-api`.
    Format("OpenAI key", f"sk-service-{_B64URL}{{1,64}}-", f"{_B62}{{20}}T3BlbkFJ{_B62}{{20}}"),
    Format("OpenAI key", "sk-", _B62 + "{48}"),
    Format("OpenRouter key", "sk-or-v1-", _HEX + "{64}"),
    Format("Hugging Face token", "(?:hf|api_org)_", _B62 + "{34}"),
    Format("Groq key", "gsk_", _B62 + "{52}"),
    Format("xAI key", "xai-", _B62 + "{80}"),
    Format("Perplexity key", "pplx-", _B62 + "{48}"),
    Format("Replicate token", "r8_", _B62 + "{37}"),
    Format("LangSmith key", "lsv2_(?:pt|sk)_", f"{_HEX}{{32}}_{_HEX}{{10}}"),
    Format("Pinecone key", f"pcsk_{_B62}{{5,7}}_", _B62 + "{50,}"),
    # Payments and e-commerce
    Format("Stripe live key", "[sr]k_(?:live|prod)_", _B62 + "{24,}"),
    Format("Stripe organization key", "sk_org_(?:live_)?", _B62 + "{24,}"),
    Format("webhook signing secret", "whsec_", _B64 + "{32,}={0,2}"),
    Format("Square secret", "sq0(?:atp|csp)-", _B64URL + "{22,}"),
    # Base64 of binary data often contains `EAAA`, so it must start a value.
    Format("Square access token", """(?:["'=]|[:=] |Bearer )EAAA""", _B64URL + "{60}"),
    Format("Braintree token", r"access_token\$production\$[0-9a-z]{16}\$", _HEX + "{32}"),
    Format("Shopify token", "shp(?:at|ca|pa|ss|ua)_", "[0-9A-Fa-f]{32}"),
    # Messaging and email
    Format("Slack token", r"xox[abeprs]-(?:\d+-){1,3}", _B62 + "{24,}"),
    Format("Slack app token", r"xapp-\d-[0-9A-Z]+-\d+-", _B62 + "{64}"),
    Format("Slack webhook", r"hooks\.slack\.com/services/T\w+/B\w+/", _B62 + "{24}"),
    Format(
        "Slack workflow webhook",
        r"hooks\.slack\.com/(?:workflows/\w+/A\w+|triggers/\w+)/\d+/",
        _B62 + "{23,32}",
    ),
    Format(
        "Discord webhook", r"discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/", _B64URL + "{60,}"
    ),
    Format(
        "Discord bot token", rf"{_DIGITS_IN_B64}{{5}}\w{{3,7}}\.{_B64URL}{{6}}\.", _B64URL + "{27,}"
    ),
    Format("Telegram bot token", r"(?:bot)?\d{8,10}:AA", _B64URL + "{32,33}"),
    Format("Twilio key", "SK", _HEX + "{32}"),
    Format("Twilio auth token", "(?i:twilio_?auth_?token)" + _ASSIGN, _HEX + "{32}"),
    Format("SendGrid key", r"SG\.", rf"{_B64URL}{{22}}\.{_B64URL}{{43}}"),
    Format("Brevo key", "x(?:key|smtp)sib-", f"{_HEX}{{64}}-{_B62}{{16}}"),
    # Monitoring and productivity tools
    Format("Sentry token", "sntry[aimsu]_", "[0-9A-Za-z+/=_]{64,}"),
    Format("Grafana token", "glsa_", f"{_B62}{{32}}_{_HEX}{{8}}"),
    Format("Grafana Cloud token", "glc_", _B64 + "{60,}={0,2}"),
    Format("New Relic key", "NRAK-", "[0-9A-Z]{27}"),
    Format("Datadog key", "(?i:(?:dd|datadog)_?ap[ip]_?key)" + _ASSIGN, _HEX + "{32,40}"),
    Format("Datadog application key", "ddapp_", r"\w{34}"),
    Format("Datadog access token", f"dd[ps]at_{_B62}{{8,22}}_", _B62 + "{32,}"),
    Format("Postman key", "PMAK-", f"{_HEX}{{24}}-{_HEX}{{34}}"),
    Format("Linear key", "lin_api_", _B62 + "{40}"),
    Format("Notion token", "ntn_", _B62 + "{46}"),
    Format("Figma token", "figd_", _B64URL + "{38,}"),
    Format("Airtable token", rf"pat{_B62}{{14}}\.", _HEX + "{64}"),
    Format("HubSpot token", r"pat-(?:na|eu)\d-", f"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"),
)

DOCUMENTED_EXAMPLES = (
    "16C7e42F292c",  # GitHub's access tokens
    "1B4a2e778383",  # GitHub's refresh token
    "8fb1e3510325",  # CircleCI's token
    "SyDaGmWKa4Js",  # Google Cloud's API key
    "SyDOCAbC123d",  # Firebase's API key for the web
    "SyDdVgKwhZl0",  # Firebase's API key for apps
    "Eby8vdM02xNO",  # the Azure storage emulator
    "C2y6yDjf5/R+",  # the Cosmos DB emulator
    "57dce771-afa",  # Heroku's short token
    "AALJCYR7SRzP",  # Heroku's long token
    "BQuu9ChDu3n6",  # Vercel's token
    "KmWckRfzeNmU",  # HCP Terraform's user token
    "bAqhcVzrhy5c",  # Doppler's tokens
    "XX76JRALNLXD",  # age's post-quantum key
    "N7UND0UgjKTV",  # every local Supabase
    "1234567890ab",  # Databricks' token
    "0e6f44a47a05",  # OpenRouter's key
    "94wBhPGp6Krr",  # Hugging Face's sandbox
    "4eC39HqLyjWD",  # Stripe's key
    "wRNftLajMZNe",  # Stripe's webhook secret
    "MfKQ9r8GKYqr",  # Svix's webhook secret
    "pdFZKVeTuE8s",  # Slack's bot token
    "d6bc768406e5",  # Slack's user token
    "3d89bb7572e0",  # Discord's webhook
    "ZnCjm1XVW7vR",  # Discord's bot
    "HdqTcvCH1vGW",  # Telegram's bot, in the guide
    "FD39kkdpWt3y",  # Telegram's bot, in the tutorial
    "ngeVfQFYQlKU",  # SendGrid's key
)
"""The start of the secret part of each example token in providers' documentation."""
