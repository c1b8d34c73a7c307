"""Code that runs inside the project's tools, which import it as the package `_scoregate`.

It imports nothing from the gate. The modules that the project's interpreter loads must run on
Python 3.7. The messages that hooks record are part of waiver fingerprints.
"""
