# Crawlers that share a PostgreSQL frontier, an indexer and the search page.
# docs/scaling.md lists the variables, which go in the environment or in .env.
name: bookcrawler

# What every service but the database shares, by `<<: *app`.
x-app: &app
  build: .
  init: true
  restart: unless-stopped
  volumes: [data:/srv/data]

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_DB: crawl
      POSTGRES_USER: crawler
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    healthcheck:
      # Over TCP, since a server that is still setting itself up answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=crawler, --dbname=crawl]
      interval: 2s
      retries: 30
    volumes: [frontier:/var/lib/postgresql/data]
    networks: [crawl]

  crawler:
    <<: *app
    command: [bookcrawler, crawl, site, -a, "start=${START:?give the URL to start from}"]
    restart: on-failure:5
    stop_grace_period: 30s
    environment:
      FRONTIER_URL: postgresql://crawler@postgres/crawl
      PGPASSWORD: ${POSTGRES_PASSWORD}
      CONTACT: ${CONTACT:-}
    depends_on:
      postgres: { condition: service_healthy }
    deploy:
      replicas: ${CRAWLERS:-2}
    networks: [crawl]

  indexer:
    <<: *app
    # Each build reads only what the crawlers have added since the last. `$$` leaves a variable
    # to the container's shell, which passes --cluster only if CLUSTER is set.
    command:
      - sh
      - -c
      - while :; do indexer build $${CLUSTER:+--cluster "$$CLUSTER"}; sleep 30; done
    environment:
      CLUSTER: ${CLUSTER:-}
    networks: [index]

  search:
    <<: *app
    command: [indexer, serve, --host, 0.0.0.0]
    environment:
      INDEXER_TOKEN: ${INDEXER_TOKEN:-}
    ports: ["127.0.0.1:${PORT:-8000}:8000"]

  scheduler:
    <<: *app
    profiles: [dask]
    command: [dask, scheduler, --host, scheduler, --no-dashboard]
    networks: [index]

  worker:
    <<: *app
    profiles: [dask]
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard]
    volumes: [data:/srv/data:ro]
    depends_on: [scheduler]
    deploy:
      replicas: ${WORKERS:-2}
    networks: [index]

networks:
  crawl:
  # Dask runs any code that it is sent, so nothing else may reach it.
  index: { internal: true }

volumes:
  data:
  frontier:
