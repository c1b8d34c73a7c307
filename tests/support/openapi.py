"""Validate the fake server's requests and responses against GitHub's OpenAPI description."""

import re

from jsonschema import Draft4Validator, ValidationError, validators

_TYPE = Draft4Validator.VALIDATORS["type"]
_PROPERTIES = Draft4Validator.VALIDATORS["properties"]


def _validate_nullable_type(validator, expected, value, schema):
    if not (value is None and schema.get("nullable")):
        yield from _TYPE(validator, expected, value, schema)


def _validate_known_properties(validator, properties, value, schema):
    yield from _PROPERTIES(validator, properties, value, schema)
    # A `oneOf` branch has no `type`, and lists only its discriminating properties.
    if isinstance(value, dict) and schema.get("type") == "object":
        yield from (ValidationError(f"no property {key}") for key in value if key not in properties)


_RequestValidator = validators.extend(
    Draft4Validator, {"type": _validate_nullable_type, "properties": _validate_known_properties}
)
# The fake server returns only the fields that the gate reads.
_ResponseValidator = validators.extend(_RequestValidator, {"required": lambda *_: ()})


def validate_request(description, request):
    if request.path == "/api/graphql":  # it has no OpenAPI description
        return
    path, method = request.path.removeprefix("/api/v3"), request.method.lower()
    templates = [
        template
        for template, operations in description["paths"].items()
        if method in operations and re.fullmatch(re.sub(r"\{.*?\}", "[^/]+", template), path)
    ]
    assert templates, f"GitHub has no {request.method} {path}"
    operation = description["paths"][min(templates, key=lambda t: t.count("{"))][method]
    parameters = [
        _resolve_reference(description, entry) for entry in operation.get("parameters", ())
    ]
    assert set(request.query) <= {entry["name"] for entry in parameters if entry["in"] == "query"}
    if request.body is not None:
        _validate(_RequestValidator, description, operation["requestBody"], request.body)
    if request.status < 300:
        response = _resolve_reference(description, operation["responses"][str(request.status)])
        if request.response is not None:
            _validate(_ResponseValidator, description, response, request.response)


def _validate(validator, description, message, value):
    schema = message["content"]["application/json"]["schema"]
    validator({"allOf": [schema], "components": description["components"]}).validate(value)


def _resolve_reference(description, entry):
    if "$ref" not in entry:
        return entry
    *_, kind, name = entry["$ref"].split("/")
    return description["components"][kind][name]
