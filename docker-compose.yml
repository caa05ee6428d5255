# PostgreSQL, a control plane, and three data nodes in three zones, on one host. See docs/guides/deployment.md.
name: cleave

x-process: &process
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  # A node hands its primaries over before it stops.
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test: [CMD, /opt/cleave/deploy/ready]
    interval: 5s
    timeout: 6s
    start_period: 2m

x-settings: &settings
  CLEAVE_PASSWORD: ${CLEAVE_PASSWORD:?set it to the password of the user admin}
  CLEAVE_CLUSTER_SECRET: ${CLEAVE_CLUSTER_SECRET:?set it to a long random string}
  CLEAVE_DIR: /var/lib/cleave
  SERVER_ADDRESS: 0.0.0.0
  # Without TLS: the processes share a private network, and their ports are published on loopback alone.
  CLEAVE_NETWORK_TRUSTED: "true"

x-node: &node
  <<: *process
  command: [node]
  depends_on:
    control-plane: {condition: service_healthy}
  ulimits:
    nofile: 65535

x-node-settings: &node-settings
  <<: *settings
  SERVER_PORT: "9200"
  CLEAVE_BACKUP_ROOTS: /var/backups/cleave
  CLEAVE_CONTROLPLANES: http://control-plane:8983
  JDK_JAVA_OPTIONS: -Xms${CLEAVE_HEAP:-1g} -Xmx${CLEAVE_HEAP:-1g} -XX:+AlwaysPreTouch

services:
  postgres:
    image: postgres:18
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: cleave
      POSTGRES_PASSWORD: ${CLEAVE_DATABASE_PASSWORD:?set it to a long random string}
    # The image refuses to start on a volume that PostgreSQL 17 wrote. The docs have the step that upgrades it.
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, which the server opens only once it has set itself up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cleave]
      interval: 5s
      start_period: 1m

  control-plane:
    <<: *process
    command: [control-plane]
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      <<: *settings
      SERVER_PORT: "8983"
      CLEAVE_URL: http://control-plane:8983
      SPRING_DATASOURCE_URL: jdbc:postgresql://postgres:5432/cleave
      SPRING_DATASOURCE_USERNAME: cleave
      SPRING_DATASOURCE_PASSWORD: ${CLEAVE_DATABASE_PASSWORD:?set it to a long random string}
    ports: ["127.0.0.1:8983:8983"]
    volumes: ["control-plane:/var/lib/cleave"]

  node-1:
    <<: *node
    environment:
      <<: *node-settings
      CLEAVE_NODE_NAME: node-1
      CLEAVE_NODE_HOST: node-1
      CLEAVE_NODE_ZONE: a
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["node-1:/var/lib/cleave", "backups:/var/backups/cleave"]

  node-2:
    <<: *node
    environment:
      <<: *node-settings
      CLEAVE_NODE_NAME: node-2
      CLEAVE_NODE_HOST: node-2
      CLEAVE_NODE_ZONE: b
    ports: ["127.0.0.1:9201:9200"]
    volumes: ["node-2:/var/lib/cleave", "backups:/var/backups/cleave"]

  node-3:
    <<: *node
    environment:
      <<: *node-settings
      CLEAVE_NODE_NAME: node-3
      CLEAVE_NODE_HOST: node-3
      CLEAVE_NODE_ZONE: c
    ports: ["127.0.0.1:9202:9200"]
    volumes: ["node-3:/var/lib/cleave", "backups:/var/backups/cleave"]

volumes:
  postgres:
  control-plane:
  node-1:
  node-2:
  node-3:
  backups:
