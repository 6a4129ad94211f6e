openapi: 3.1.0
info:
  title: skillvisa
  version: "1"
  description: >-
    Admission decisions for AI-agent skills. A denial is an answer, and comes with status 200.
    Load a skill only when the status is 200 and `allow` is true. Answers may gain keys.
servers:
  - url: http://127.0.0.1:8471
security:
  - {}
  - token: []
paths:
  /v1/check:
    post:
      operationId: check
      summary: Judge a skill on the server's machine
      description: Reads the skill afresh, and records the decision in the decision log.
      requestBody:
        required: true
        description: At most 64 KiB.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CheckRequest"}
      responses:
        "200":
          description: The skill's facts and the decision.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Result"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/TimedOut"}
  /v1/decide:
    post:
      operationId: decide
      summary: Judge a fact document
      description: Takes the caller's word for every fact, reads no file and records nothing.
      requestBody:
        required: true
        description: At most 16 MiB.
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Facts"
                - $ref: "#/components/schemas/Input"
      responses:
        "200":
          description: The decision.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Decision"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/TimedOut"}
  /healthz:
    get:
      operationId: health
      summary: Say which policy is in use
      security: []
      responses:
        "200":
          description: The server is deciding.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        "403": {$ref: "#/components/responses/Forbidden"}
  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
  /openapi.yaml:
    get:
      operationId: describe
      summary: This description
      responses:
        "200":
          description: An OpenAPI document.
          content:
            application/yaml:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Required when the server was started with a token.}
  responses:
    BadRequest:
      description: The body is not what the route takes.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unauthorized:
      description: The token is missing or wrong.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Forbidden:
      description: The Host or Origin header is refused, or the path is no skill inside the roots.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: No skill has this id.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The body is past the route's limit.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Failed:
      description: Policy failed, so there is no decision.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TimedOut:
      description: No decision was reached in time.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    CheckRequest:
      type: object
      required: [skill]
      additionalProperties: false
      properties:
        skill:
          type: string
          description: An id, or the path of a skill inside the roots.
          examples: [finance/wallet_screening]
        harness:
          type: string
          description: Resolve the id as this harness does. Without it, every skill that could load must pass.
          enum: [skillware, claude, codex, gemini, copilot, cursor, opencode, antigravity]
    Facts:
      type: object
      description: A whole fact document, as `skillvisa facts` prints it. `skillvisa policy schema` describes every key.
      required: [schema, id, path, tier, digest, files, unpinned, symlinks, shadowing, manifest, observed, pins, signatures, problems]
      additionalProperties: true
      properties:
        schema: {type: string, const: skillvisa.facts/v1}
        id: {type: string}
        path: {type: string}
        tier: {type: string, enum: [bundled, managed, project, user, external]}
        digest: {type: string}
        files: {type: array, items: {type: object}}
        unpinned: {type: array, items: {type: string}}
        symlinks: {type: array, items: {type: object}}
        shadowing: {type: object}
        manifest: {type: object}
        observed: {type: array, items: {type: object}}
        pins: {type: array, items: {type: object}}
        signatures: {type: array, items: {type: object}}
        problems: {type: array, items: {type: object}}
    Input:
      type: object
      required: [skill]
      properties:
        skill: {$ref: "#/components/schemas/Facts"}
        request:
          type: object
          properties:
            action: {type: string, enum: [audit, load, install, run], default: load}
            time: {type: string, format: date-time, description: The server's clock by default.}
            harness: {type: string}
    Result:
      type: object
      required: [skill, decision]
      properties:
        skill: {$ref: "#/components/schemas/Facts"}
        decision: {$ref: "#/components/schemas/Decision"}
        candidates:
          type: array
          description: Every folder that could load, when there are several. The worst is also on top.
          items: {$ref: "#/components/schemas/Result"}
    Decision:
      type: object
      required: [allow, policy_digest, findings]
      properties:
        allow: {type: boolean}
        policy_digest: {type: string}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Finding:
      type: object
      required: [rule, level, message, file, line, remedy, waived]
      properties:
        rule: {type: string}
        level: {type: string, enum: [deny, warn]}
        message: {type: string}
        file: {type: string}
        line: {type: integer}
        remedy: {type: string}
        waived: {type: boolean}
        waiver: {type: object}
        deferred: {type: string, description: Why a denial only warns for now.}
    Health:
      type: object
      required: [status, policy_digest, loaded_at]
      properties:
        status:
          type: string
          enum: [ok, stale]
          description: It is stale while the policy on disk does not load, and the last good one is in use.
        policy_digest: {type: string}
        loaded_at: {type: string, format: date-time}
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
