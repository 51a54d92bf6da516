version: "2"

run:
  # Both the native and the WebAssembly pass may run beside an editor's.
  allow-parallel-runners: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way; docs/architecture.md has the picture. In a lax rule
    # everything passes but what is denied, and the longest matching prefix decides.
    depguard:
      rules:
        browser-only-in-wasm:
          list-mode: lax
          files: ["$all", "!${base-path}/wasm/**"]
          deny:
            - { pkg: syscall/js, desc: only wasm/ touches the browser }
        server:
          list-mode: lax
          files: ["${base-path}/server/**"]
          deny:
            - { pkg: lakeglass/cmd, desc: "cmd imports server, not the reverse" }
            - { pkg: lakeglass/wasm, desc: the server runs natively }
        web:
          list-mode: lax
          files: ["${base-path}/web/**"]
          deny:
            - { pkg: lakeglass/server, desc: "server imports web, not the reverse" }
            - { pkg: lakeglass/wasm, desc: "wasm imports web, not the reverse" }
        share:
          list-mode: lax
          files: ["${base-path}/share/*.go"]
          deny:
            - { pkg: lakeglass/explore, desc: the client knows nothing of the engine }
            - { pkg: lakeglass/server, desc: "server imports share, not the reverse" }
        wasm:
          list-mode: lax
          files: ["${base-path}/wasm/**"]
          deny:
            - { pkg: lakeglass/server, desc: the browser build has no server }
        engine:
          list-mode: lax
          files: ["${base-path}/explore/**"]
          deny:
            - { pkg: lakeglass/server, desc: the engine knows nothing of its hosts }
            - { pkg: lakeglass/web, desc: the engine knows nothing of its hosts }
            - { pkg: lakeglass/wasm, desc: the engine knows nothing of its hosts }
            - { pkg: lakeglass/assets, desc: the engine builds without the page }
        first-load:
          list-mode: lax
          files:
            - "${base-path}/explore/**"
            - "${base-path}/wasm/engine/**"
            - "!${base-path}/explore/records/**"
            - "!${base-path}/explore/export/**"
            - "!${base-path}/explore/internal/filewrite/**"
            - "!${base-path}/explore/internal/arrays/**"
            - "!${base-path}/explore/table/{shared,iceberg,spark}/**"
            - "!${base-path}/explore/store/{http,s3}/**"
            - "!${base-path}/explore/internal/testenv/**"
            - "!$test"
          allow: [github.com/parquet-go/parquet-go/]
          deny:
            - { pkg: encoding/json, desc: too large for the first load }
            - { pkg: net/http, desc: too large for the first load }
            - { pkg: lakeglass/share, desc: it imports net/http }
            - { pkg: lakeglass/internal/resolver, desc: it imports net/http }
            - { pkg: lakeglass/explore/table/shared, desc: it imports net/http }
            - { pkg: lakeglass/explore/table/spark, desc: it imports gRPC }
            - { pkg: google.golang.org/grpc, desc: the browser reaches Spark through the server }
            - { pkg: github.com/apache/spark-connect-go, desc: the browser reaches Spark through the server }
            - { pkg: github.com/andybalholm/brotli, desc: it imports net/http }
            - { pkg: time/tzdata, desc: too large for the first load }
            - { pkg: github.com/apache/arrow-go, desc: "Arrow stays at the edge, in explore/records" }
            - { pkg: github.com/parquet-go/parquet-go, desc: too large for the first load; use its subpackages }
        no-connectors:
          list-mode: lax
          files: ["${base-path}/explore/*.go", "${base-path}/explore/internal/**", "!$test"]
          deny:
            - { pkg: lakeglass/explore/format, desc: the entry point hands connectors to the session }
            - { pkg: lakeglass/explore/store, desc: the entry point hands connectors to the session }
            - { pkg: lakeglass/explore/table, desc: the entry point hands connectors to the session }
            - { pkg: lakeglass/explore/records, desc: "records imports explore, not the reverse" }

        # The engine's layers, from the top: cluster; plan; sql and changes; exec; scan; source; expr; the leaves.
        below-plan:
          list-mode: lax
          files: ["${base-path}/explore/internal/**", "!${base-path}/explore/internal/{plan,cluster}/**", "!$test"]
          deny:
            - { pkg: lakeglass/explore/internal/plan, desc: only explore and cluster import plan }
            - { pkg: lakeglass/explore/internal/sql, desc: only plan and cluster read syntax trees }
            - { pkg: lakeglass/explore/internal/changes, desc: only plan imports changes }
        sql:
          list-mode: lax
          files: ["${base-path}/explore/internal/sql/**", "!$test"]
          deny:
            - { pkg: lakeglass/explore/internal/exec, desc: the parser only turns text into a tree }
            - { pkg: lakeglass/explore/internal/scan, desc: the parser only turns text into a tree }
            - { pkg: lakeglass/explore/internal/source, desc: the parser only turns text into a tree }
        scan:
          list-mode: lax
          files: ["${base-path}/explore/internal/scan/**", "!$test"]
          deny:
            - { pkg: lakeglass/explore/internal/exec, desc: "exec imports scan, not the reverse" }
        contracts-and-connectors:
          list-mode: lax
          files: ["${base-path}/explore/{internal/source,format,store,table}/**", "!$test"]
          deny:
            - { pkg: lakeglass/explore/internal/plan, desc: connectors depend on the contracts in source }
            - { pkg: lakeglass/explore/internal/sql, desc: connectors depend on the contracts in source }
            - { pkg: lakeglass/explore/internal/changes, desc: connectors depend on the contracts in source }
            - { pkg: lakeglass/explore/internal/exec, desc: connectors depend on the contracts in source }
            - { pkg: lakeglass/explore/internal/scan, desc: connectors depend on the contracts in source }
        expr:
          list-mode: lax
          files: ["${base-path}/explore/internal/expr/**", "!$test"]
          deny:
            - { pkg: lakeglass/explore/internal/exec, desc: expr lies below the contracts }
            - { pkg: lakeglass/explore/internal/scan, desc: expr lies below the contracts }
            - { pkg: lakeglass/explore/internal/source, desc: expr lies below the contracts }
        leaves:
          list-mode: lax
          files:
            - "${base-path}/explore/internal/{vector,kernel,memory,pace,wire,text,variant,geometry}/**"
            - "!$test"
          allow:
            - lakeglass/explore/internal/vector
            - lakeglass/explore/internal/kernel
            - lakeglass/explore/internal/memory
            - lakeglass/explore/internal/pace
            - lakeglass/explore/internal/wire
            - lakeglass/explore/internal/text
            - lakeglass/explore/internal/variant
            - lakeglass/explore/internal/geometry
          deny:
            - { pkg: lakeglass/, desc: leaf packages import only one another }
