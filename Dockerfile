# One image for the crawler, the indexer, Dask and the search page. See docs/scaling.md.
FROM python:3.11-slim AS build

WORKDIR /src
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY bookcrawler bookcrawler
COPY indexer indexer
ARG EXTRAS=web,cluster
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --constraint requirements.lock ".[${EXTRAS}]"

FROM python:3.11-slim

COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1
# The user needs a home folder, where Numba's compiled kernels are cached. Docker gives a new volume
# the owner of the folder that it is mounted on, so /srv/data is made first, as the user's.
RUN useradd --create-home --uid 1000 bookcrawler \
    && install -d -o bookcrawler -g bookcrawler /srv/data
USER 1000
WORKDIR /srv
VOLUME /srv/data
EXPOSE 8000
CMD ["indexer", "serve", "--host", "0.0.0.0", "--watch"]
