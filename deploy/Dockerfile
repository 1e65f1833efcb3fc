# From the repository's root: docker build -f deploy/Dockerfile -t zhenping .
ARG PYTHON_IMAGE=python:3.11-slim

FROM ${PYTHON_IMAGE} AS build
WORKDIR /app
RUN python -m venv .uv && .uv/bin/pip install --no-cache-dir uv==0.14.0
# Further options of `uv sync`, such as --extra=msk or --extra=parquet.
ARG EXTRAS=
# The dependencies have a layer of their own, which a change to the code leaves cached.
COPY pyproject.toml uv.lock ./
RUN .uv/bin/uv sync --frozen --no-dev --no-install-project --python .uv/bin/python $EXTRAS
COPY . ./
RUN .uv/bin/uv sync --frozen --no-dev --no-editable --python .uv/bin/python $EXTRAS

FROM ${PYTHON_IMAGE}
COPY --from=build /app/.venv /app/.venv
# Without ZHENPING_DATABASE_URL, the desk's SQLite file lies in /data. Mount a volume there.
RUN install -d -o 10001 -g 0 -m 770 /data
ENV PATH=/app/.venv/bin:$PATH PYTHONUNBUFFERED=1 HOME=/tmp XDG_DATA_HOME=/data
USER 10001:10001
EXPOSE 8080 9464
ENTRYPOINT ["zhenping"]
CMD ["consume"]
