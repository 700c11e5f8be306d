# A whole production shop on one machine. docs/production.md says what goes in .env and in ./shop.
# To try Evertill out, `npm start` is quicker and needs neither.
name: evertill

x-evertill: &evertill
  build: .
  restart: unless-stopped
  # Longer than the 25 seconds that a process takes at most to drain.
  stop_grace_period: 30s
  env_file:
    - { path: .env, required: false }
  environment:
    DATABASE_URL: postgres://evertill@postgres/evertill
    PGPASSWORD: ${POSTGRES_PASSWORD-}
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_UI_URL: http://127.0.0.1:8233
    EVERTILL_SHOP: /shop
  volumes:
    - type: bind
      source: ${EVERTILL_SHOP:-./shop}
      target: /shop
      read_only: true
      bind: { create_host_path: false }
  depends_on:
    postgres: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }

services:
  api:
    <<: *evertill
    command: [serve, --role, api, --host, 0.0.0.0]
    # On loopback, for the proxy that ends TLS.
    ports: ['127.0.0.1:4100:4100']
    healthcheck:
      test:
        [CMD, node, --eval, "fetch('http://127.0.0.1:4100/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *evertill
    command: [serve, --role, worker]

  # The shop and Temporal share one server, so that one backup catches both at the same moment.
  postgres:
    image: postgres:16
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: evertill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD-}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, because the temporary server that sets up a new volume answers on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, evertill]
      interval: 2s
      retries: 60

  # Makes Temporal's two databases, or brings them up to this version. Keep its tag equal to the server's.
  temporal-schema:
    image: temporalio/admin-tools:1.31.2
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: 5432
      SQL_USER: evertill
      SQL_PASSWORD: ${POSTGRES_PASSWORD-}
    entrypoint:
      - /bin/sh
      - -euc
      - |
        prepare() {
          export SQL_DATABASE="$$1"
          temporal-sql-tool create-database
          temporal-sql-tool setup-schema --version 0.0
          temporal-sql-tool update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility
    command: []
    depends_on:
      postgres: { condition: service_healthy }

  # No port is published: this server lets in anyone who can reach it.
  temporal:
    image: temporalio/server:1.31.2
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: evertill
      POSTGRES_PWD: ${POSTGRES_PASSWORD-}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/evertill.yaml
      LOG_LEVEL: warn
    configs:
      - { source: temporal-tuning, target: /etc/temporal/evertill.yaml }
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    image: temporalio/admin-tools:1.31.2
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint:
      - /bin/sh
      - -uc
      - |
        for attempt in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit 0
          temporal operator namespace create --namespace default --retention 720h
          sleep 2
        done
        exit 1
    command: []
    depends_on: [temporal]

  temporal-ui:
    image: temporalio/ui:2.53.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    # On loopback, because it has no sign-in. Reach it through an SSH tunnel.
    ports: ['127.0.0.1:8233:8080']
    depends_on:
      temporal-namespace: { condition: service_completed_successfully }

configs:
  temporal-tuning:
    # By default the task queue is polled 20 times a second, which adds up to 50 ms to every step.
    content: |
      history.transferProcessorMaxPollRPS:
        - value: 1000

volumes:
  postgres:
