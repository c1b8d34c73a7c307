FROM python:3.15-slim-bookworm

# tini forwards signals and reaps the orphaned processes of the project's commands.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git make tini \
    && rm -rf /var/lib/apt/lists/*

# Installs the runtimes that a project asks for when the action runs, which keeps the image small.
COPY --from=mambaorg/micromamba:2.9.0 /bin/micromamba /usr/local/bin/

# The project gets a separate Python. Its commands run as the workspace's owner, unknown at build time.
RUN python -m venv /opt/project && chmod -R a+rwX /opt/project

COPY runner /opt/source/runner
COPY schemas /opt/source/schemas
COPY gate /opt/source/gate
RUN bash /opt/source/runner/install.sh /opt/gate

ENV PATH=/opt/project/bin:$PATH

# -I keeps the working directory, which contains the pull request's files, off the import path.
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/opt/gate/bin/python", "-I", "-X", "utf8", "-m", "gate", "action", "--container"]
