"""One package for each stack. Stack-specific file extensions and tool names belong only here."""

from gate.ecosystems.cpp import CPP
from gate.ecosystems.dotnet import DOTNET
from gate.ecosystems.generic import GENERIC
from gate.ecosystems.go import GO
from gate.ecosystems.javascript import JAVASCRIPT
from gate.ecosystems.jvm import JVM
from gate.ecosystems.kotlin import KOTLIN
from gate.ecosystems.php import PHP
from gate.ecosystems.python import PYTHON
from gate.ecosystems.ruby import RUBY
from gate.ecosystems.rust import RUST

ECOSYSTEMS = (PYTHON, JAVASCRIPT, GO, RUST, JVM, KOTLIN, RUBY, PHP, DOTNET, CPP, GENERIC)
