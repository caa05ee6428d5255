openapi: 3.1.0
info:
  title: Cleave control plane
  version: "1"
  description: The Rebalance API, and the probes and meters. Documents and searches are the data nodes' API.
security:
  - password: []
  - apiKey: []
paths:
  /admin/collections:
    description: Also served under /solr. A parameter that the action does not take is refused.
    get:
      operationId: callByQuery
      summary: Calls one action
      parameters:
        - {name: call, in: query, required: true, style: form, explode: true, schema: {$ref: "#/components/schemas/Call"}}
      responses: &answers
        "200":
          description: The action's answer. Without async, an operation has completed.
          content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
        default:
          description: >-
            400 a bad parameter or a refused plan, 401 wrong credentials, 403 no right or a request from another site,
            404 an unknown name, 409 cancelled, 500 failed, 503 no leader or no database
          content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
    post:
      operationId: callByForm
      summary: Calls one action
      requestBody:
        required: true
        content: {application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Call"}}}
      responses: *answers
  /actuator/health/liveness:
    get:
      operationId: liveness
      security: []
      responses: {"200": {description: The process runs}}
  /actuator/health/readiness:
    get:
      operationId: readiness
      security: []
      responses: {"200": {description: It can answer calls}, "503": {description: It cannot}}
  /actuator/prometheus:
    get:
      operationId: meters
      responses: {"200": {description: The meters in Prometheus's text form, content: {text/plain: {}}}}
components:
  securitySchemes:
    password: {type: http, scheme: basic}
    apiKey: {type: apiKey, in: header, name: Authorization, description: "ApiKey, a space, and the encoded key"}
  schemas:
    Call:
      type: object
      required: [action]
      properties:
        action:
          type: string
          enum: [REBALANCE, MOVEREPLICA, ROLLBACK, CANCEL, UNDRAIN, DELETENODE, ACCEPTLOSS, ADOPT, FINALIZE_UPGRADE, REQUESTSTATUS, OPERATIONS, CLUSTERSTATUS, LOADSTATUS, LIST]
          description: The last five need the monitor privilege, and the others an administrator
        scaling_strategy: {type: string, enum: [AUTO_SHARD, REDISTRIBUTE, REPLACE, SMART_MERGE_DISTRIBUTED], description: For REBALANCE}
        allocation_strategy: {type: string, enum: [balanced, least_used, least_loaded, az_aware, unused], description: The collection remembers it}
        collection: {type: string, description: "Names and patterns, separated by commas. For ROLLBACK, the one name that serves."}
        num_shards: {type: integer, minimum: 1, maximum: 1024, description: For AUTO_SHARD and SMART_MERGE_DISTRIBUTED}
        size_cap: {type: string, description: "For AUTO_SHARD: the most that a shard may hold, such as 20gb"}
        by: {type: string, enum: [size, load], description: "For AUTO_SHARD and REDISTRIBUTE: what to make equal"}
        isolate: {type: string, description: "For AUTO_SHARD: a routing value that gets shards of its own"}
        tenant_shards: {type: integer, minimum: 1, maximum: 1024, description: "With isolate: how many"}
        dest_collection: {type: string, description: "For SMART_MERGE_DISTRIBUTED: a separate collection to merge into"}
        num_replicas: {type: integer, minimum: 0, description: Of dest_collection}
        dest_nodes: {type: string, description: The nodes on which dest_collection or an isolated tenant is built}
        replace: {type: boolean, description: Whether dest_collection may exist}
        min_docs: {type: integer, format: int64, minimum: 0, description: "The fewest documents with which dest_collection is published; by default, half of those that it replaces"}
        keep_previous: {type: string, default: 7d, description: "With replace: how long the replaced collection stays as NAME-previous, for ROLLBACK"}
        max_moves: {type: integer, minimum: 1, description: For REDISTRIBUTE}
        min_cores_per_node: {type: integer, minimum: 0, description: For REDISTRIBUTE}
        max_cores_per_node: {type: integer, minimum: 1, description: For REDISTRIBUTE}
        source_node: {type: string, description: For REPLACE and MOVEREPLICA}
        dest_node: {type: string, description: "For REPLACE and MOVEREPLICA. Without it, REPLACE drains the source."}
        shard: {type: integer, minimum: 0, description: For MOVEREPLICA and ACCEPTLOSS}
        moves: {type: string, description: "For MOVEREPLICA: COLLECTION/SHARD/FROM/TO, separated by commas"}
        dry_run: {type: boolean, description: Answers with the plan and changes nothing}
        async: {type: string, maxLength: 128, description: The operation's id. The call answers once it is stored.}
        reason: {type: string, maxLength: 500, description: Kept in the operation's history}
        requestid: {type: string, description: For REQUESTSTATUS and CANCEL}
        state: {$ref: "#/components/schemas/State"}
        limit: {type: integer, minimum: 1, maximum: 1000, description: For OPERATIONS and LOADSTATUS}
        node: {type: string, description: "For UNDRAIN and DELETENODE; for ACCEPTLOSS, the one with the stale copy"}
        empty: {type: boolean, description: "For ACCEPTLOSS: restart the shard with no documents"}
        without: {type: string, description: "For ADOPT: nodes not to wait for"}
        wt: {type: string, enum: [json]}
    State: {type: string, enum: [submitted, running, completed, failed, cancelled]}
    Answer:
      type: object
      required: [responseHeader]
      properties:
        responseHeader: {type: object, properties: {status: {type: integer}, QTime: {type: integer}}}
        error: {type: object, properties: {msg: {type: string}, code: {type: integer}}}
        requestid: {type: string}
        status: {type: object, properties: {state: {type: string, description: A state or notfound}, msg: {type: string}}}
        operation: {$ref: "#/components/schemas/Operation"}
        operations: {type: array, items: {$ref: "#/components/schemas/Operation"}}
        plan: {$ref: "#/components/schemas/Plan"}
        cluster: {$ref: "#/components/schemas/Cluster"}
        load:
          type: object
          description: The lists nodes, collections, shards, tenants and users, each with the heaviest first
          additionalProperties:
            type: array
            items:
              type: object
              properties:
                node: {type: string}
                user: {type: string}
                collection: {type: string}
                shard: {type: integer}
                routing: {type: string}
                cpu_millis: {type: integer, format: int64}
                searches: {type: integer, format: int64}
                writes: {type: integer, format: int64}
                trend: {type: number, minimum: -1, maximum: 1}
                bytes: {type: integer, format: int64}
        autopilot: {type: array, items: {type: string}, description: Why the autopilot is not acting}
        collections: {type: array, items: {type: string}}
        collection: {type: string}
        shard: {type: integer}
        node: {type: string}
        adopted_version: {type: integer, format: int64}
        level: {type: integer}
    Operation:
      type: object
      properties:
        id: {type: string}
        kind: {type: string}
        state: {$ref: "#/components/schemas/State"}
        reason: {type: string}
        requester: {type: string, description: Absent if the cluster started it}
        request: {type: string, description: What the requester sent}
        submitted: {type: string, format: date-time}
        ended: {type: string, format: date-time}
        percent: {type: integer}
        bytes_to_send: {type: integer, format: int64}
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
    Task:
      type: object
      properties:
        collection: {type: string}
        state: {$ref: "#/components/schemas/State"}
        asked: {type: string, description: "What was asked of the collection, in a few words."}
        step: {type: string}
        moves: {type: object, properties: {total: {type: integer}, waiting: {type: integer}, active: {$ref: "#/components/schemas/Moves"}}}
        percent: {type: integer}
        bytes_to_send: {type: integer, format: int64}
        settling: {type: object, properties: {cores: {type: integer}, settled_cores: {type: integer}, percent: {type: integer}}}
        work: {type: object, description: What its new cores take in all and have so far, additionalProperties: {type: integer, format: int64}}
        previous: {type: object, description: The body of the remap that undoes this one. Only administrators see it.}
        error: {type: string}
    Moves:
      type: array
      items: {type: object, properties: {kind: {type: string}, shard: {type: integer}, from: {type: string}, to: {type: string}}}
    Layout:
      type: array
      items:
        type: object
        properties: {shard: {type: integer}, range: {type: string}, primary: {type: string}, replicas: {type: array, items: {type: string}}}
    Plan:
      type: object
      properties:
        moves: {type: integer}
        bytes_to_send: {type: integer, format: int64}
        peak_disk_bytes: {type: object, additionalProperties: {type: integer, format: int64}}
        waiting: {type: array, items: {type: string}}
        collections:
          type: array
          items:
            type: object
            properties:
              collection: {type: string}
              moves: {$ref: "#/components/schemas/Moves"}
              bytes_to_send: {type: integer, format: int64}
              before: {$ref: "#/components/schemas/Layout"}
              after: {$ref: "#/components/schemas/Layout"}
    Levels:
      type: object
      properties:
        lowest: {type: integer}
        highest: {type: integer}
    Cluster:
      type: object
      properties:
        id: {type: string}
        topology_version: {type: integer, format: int64}
        level: {type: integer}
        control_plane_levels: {$ref: "#/components/schemas/Levels"}
        health: {type: string, enum: [green, yellow, red]}
        reasons: {type: array, items: {type: string}}
        live_nodes: {type: array, items: {type: string}}
        nodes: {type: object, additionalProperties: {$ref: "#/components/schemas/Node"}}
        collections:
          type: object
          additionalProperties:
            type: object
            properties:
              id: {type: string}
              replicas: {type: integer}
              allocation_strategy: {type: string}
              shards: {type: array, items: {$ref: "#/components/schemas/Shard"}}
    Node:
      type: object
      properties:
        host: {type: string}
        http_port: {type: integer}
        zone: {type: string}
        attributes: {type: object, additionalProperties: {type: string}}
        levels: {$ref: "#/components/schemas/Levels"}
        live: {type: boolean}
        joined: {type: boolean}
        drained: {type: boolean}
        cores: {type: integer}
        primaries: {type: integer}
        disk: {type: [object, "null"], properties: {free_bytes: {type: integer, format: int64}, total_bytes: {type: integer, format: int64}}}
    Shard:
      type: object
      properties:
        shard: {type: integer, description: Absent while it is being built or retired}
        id: {type: integer}
        range: {type: string}
        state: {type: string, enum: [creating, building, active, retired]}
        term: {type: integer, format: int64}
        cores:
          type: array
          items:
            type: object
            properties: {node: {type: string}, primary: {type: boolean}, in_sync: {type: boolean}, phase: {type: string}, size: {type: object}, failure: {type: string}}
