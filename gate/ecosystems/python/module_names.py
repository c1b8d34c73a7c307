"""Python modules whose names do not identify the package that provides them."""

import sys

STANDARD_MODULES = sys.stdlib_module_names | {
    # Newer or older than the interpreter that runs the gate.
    *("annotationlib", "compression", "profiling", "distutils", "imp", "asyncore", "asynchat"),
    *("cgi", "cgitb", "crypt", "imghdr", "pipes", "telnetlib", "audioop", "lib2to3", "test"),
    # Installed wherever Python code is built or tested.
    *("__main__", "_typeshed", "typing_extensions", "setuptools", "pkg_resources", "pip"),
    *("pytest", "_pytest", "nox"),
}

_PROVIDED_MODULES = """
aiohttp: yarl multidict attr
anthropic: httpx pydantic anyio
anyio: sniffio idna
apache-airflow: sqlalchemy pendulum jinja2
argon2-cffi: argon2
attrs: attr
beautifulsoup4: bs4
biopython: bio
boto3: botocore dateutil urllib3
celery: kombu billiard
cx-oracle: oracledb
django: asgiref sqlparse
django-cors-headers: corsheaders
django-filter: djangofilters
djangorestframework: restframework
djangorestframework-simplejwt: restframeworksimplejwt
dnspython: dns
fastapi: starlette pydantic anyio
flask: werkzeug jinja2 click itsdangerous markupsafe
flask-sqlalchemy: sqlalchemy
gitpython: git
google-api-python-client: apiclient httplib2 uritemplate
grpcio: grpc google
grpcio-tools: grpctools
httpx: httpcore anyio certifi
ipython: traitlets
jinja2: markupsafe
jsonschema: referencing
langchain: langchaincore langchaintextsplitters pydantic
matplotlib: mpltoolkits pylab numpy pil
mcp: pydantic anyio httpx starlette
mysqlclient: mysqldb
openai: httpx pydantic anyio
opencv-contrib-python: cv2 numpy
opencv-python: cv2 numpy
opencv-python-headless: cv2 numpy
paddlepaddle: paddle
pandas: numpy dateutil pytz
pillow: pil
protobuf: google
pycryptodome: crypto
pycryptodomex: cryptodome
pydantic: pydanticcore annotatedtypes
pygobject: gi
pymongo: bson gridfs
pymupdf: fitz
pytest: pluggy packaging py
pytest-cov: coverage
python-levenshtein: rapidfuzz
pywavelets: pywt
pywin32: win32api win32con win32com win32file pywintypes pythoncom
requests: urllib3 certifi idna
rich: pygments markdownit
scikit-bio: skbio
scikit-build: skbuild
scikit-image: skimage numpy
scikit-learn: sklearn numpy scipy joblib
scikit-optimize: skopt
scipy: numpy
sphinx: docutils jinja2 pygments
sqlmodel: sqlalchemy pydantic
tensorflow: keras numpy
torch: numpy
transformers: numpy huggingfacehub tokenizers tqdm
typer: click rich
"""
MODULES_BY_PACKAGE = {
    package: modules.split()
    for package, modules in (line.split(":") for line in _PROVIDED_MODULES.strip().split("\n"))
}
"""The modules of each package and of its stable dependencies, in lower case without underscores."""
