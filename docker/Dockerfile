# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.12-slim-bookworm

# For `kbc demo` and `kbc evaluate`, which run servers of their own.
RUN apt-get update \
    && apt-get install -y --no-install-recommends openjdk-17-jre-headless \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /source/
COPY kbcomplete /source/kbcomplete
COPY cypher /source/cypher
# PyPI's torch brings the CUDA libraries, so this one image also serves a GPU.
RUN pip install --no-cache-dir /source

# Open to any user id, so that the container can run as the owner of the mounted files.
RUN mkdir -m 1777 /kbc
ENV HOME=/kbc KBC_HOME=/kbc/home USER=kbc
USER 1000:1000
WORKDIR /files
ENTRYPOINT ["kbc"]
CMD ["--help"]
