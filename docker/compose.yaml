# Neo4j and kbc in containers. docs/docker.md says how to use them.

x-kbc: &kbc
  build:
    context: ..
    dockerfile: docker/Dockerfile
  image: kbcomplete:local
  user: ${KBC_USER:-1000:1000}
  # In Neo4j's network, so that the addresses which kbc prints also work on the host.
  network_mode: service:neo4j
  depends_on:
    neo4j:
      condition: service_healthy
  environment:
    NEO4J_URI: bolt://127.0.0.1:7687
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to at least 8 letters and digits}
    KBC_REVIEWER: ${USER:-kbc}
  volumes:
    - models:/kbc
    - ${KBC_FILES:-..}:/files

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    stop_grace_period: 2m
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:7474/"]
      interval: 5s
      timeout: 5s
      retries: 60
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to at least 8 letters and digits}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_default__advertised__address: 127.0.0.1
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_browser_post__connect__cmd: >-
        config autoComplete: false; style {"node.Concept": {"caption": "{name}", "diameter": "78px",
        "font-size": "12px", "color": "#D5E4F7", "border-color": "#5B8BC4", "text-color-internal":
        "#1A1A1A"}, "node.Proposed": {"color": "#FCE8D5", "border-color": "#E8710A"},
        "relationship": {"caption": "<type>", "color": "#A5ABB6", "shaft-width": "1px", "font-size":
        "9px", "padding": "1px", "text-color-external": "#000000", "text-color-internal":
        "#FFFFFF"}, "relationship.CANDIDATE": {"caption": "{relation}", "color": "#E8710A",
        "shaft-width": "3px"}}
      # Without this policy the Browser loads analytics and fonts from other hosts.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; worker-src
        'self' blob:; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'
        data:; connect-src 'self' ws://127.0.0.1:7687 http://127.0.0.1:7687; frame-ancestors
        'none'

  kbc:
    <<: *kbc
    profiles: [cpu]

  kbc-gpu:
    <<: *kbc
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  graph:
  models:
