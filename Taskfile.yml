version: "3"

# Variables are set inline, as in "GOOS=js go ...", because "env:" yields to the caller's environment.
vars:
  LINTER_VERSION: v2.15.0
  LINTER_FOLDER: "{{.ROOT_DIR}}/.cache/golangci-lint-{{.LINTER_VERSION}}"
  TEMPL: go run github.com/a-h/templ/cmd/templ@v0.3.1118
  PYTHON: '{{if eq OS "windows"}}python{{else}}python3{{end}}'
  WITHOUT_PYTHON: 'test -z "$CI" && ! command -v {{.PYTHON}}'
  VENV_PYTHON: '.cache/venv/{{if eq OS "windows"}}Scripts/python.exe{{else}}bin/python{{end}}'
  SHARING_PYTHON: '.cache/venv-sharing/{{if eq OS "windows"}}Scripts/python.exe{{else}}bin/python{{end}}'
  ICEBERG_PYTHON: '.cache/venv-iceberg/{{if eq OS "windows"}}Scripts/python.exe{{else}}bin/python{{end}}'
  WASM_PACKAGES: ./explore/... ./wasm/... ./internal/reloop

run: once

tasks:
  default:
    silent: true
    cmd: '"{{.TASK_EXE}}" --list'

  run:
    desc: Build, serve the page with its sample as a live share, and open the browser. Arguments for "serve" follow --.
    deps: [install:npm]
    cmds:
      # Over loopback, strong compression would cost a minute and save nothing.
      - go run ./internal/build -quick
      - task: binary
      - rm -rf .cache/sample
      - go run ./internal/sample/write .cache/sample
      - bin/lakeglass{{exeExt}} serve --provide lake_readings=.cache/sample {{.CLI_ARGS}}

  build:
    desc: Write bin/lakeglass, with the page embedded.
    cmds: [task: page, task: binary]

  install:
    desc: Build, and put lakeglass where "go install" puts programs.
    cmds:
      - task: page
      - go install ./cmd/lakeglass
      - "go list -f 'Installed {{`{{.Target}}`}}' ./cmd/lakeglass"

  page:
    internal: true
    deps: [install:npm]
    # A profile from "bench" needs the engine's function names.
    cmd: go run ./internal/build {{if contains "-profile" .CLI_ARGS}}-quick -symbols{{end}}

  binary:
    internal: true
    cmd: go build -o bin/lakeglass{{exeExt}} ./cmd/lakeglass

  generate:
    desc: Turn the templ components into Go.
    cmd: "{{.TEMPL}} generate -path web"

  dist:
    desc: Write release archives, their checksums and the static site to dist/.
    deps: [install:npm]
    cmds:
      - go run ./internal/build -release
      - go run ./internal/dist

  test:
    desc: Build and test natively and in Chromium, and meanwhile test as WebAssembly.
    # The build and the browser's tests leave a core idle.
    deps: [test:built, test:wasm]

  test:built:
    internal: true
    cmds: [task: build, task: test:native, task: test:browser]

  test:native:
    desc: Run the Go tests natively.
    deps: [tpch]
    vars:
      PACKAGES: { sh: go list ./... }
    cmd: go test -count=1 {{without (splitLines .PACKAGES) "lakeglass/browser-tests" | join " "}}

  test:wasm:
    desc: Run the engine's tests as WebAssembly with SIMD, under Node.
    cmd: go run ./internal/wasmgo test -count=1 -timeout=20m {{.WASM_PACKAGES}}

  test:race:
    desc: Run the tests of concurrent code under the race detector. Needs a C compiler.
    cmds:
      - go test -race -count=1 ./server ./share ./internal/rangecache ./internal/provider
      - go test -race -count=1 -run 'Queries|Stretch|Exchange|Cancelling|Budget|Folder|APanic|AMessage' ./explore

  test:capped:
    desc: Run the tests of oversized input again, each process under a memory cap. Needs Linux's prlimit.
    cmd: go test -count=1 -exec 'prlimit --data=1073741824' -run 'Hostile|Limit|Absurd|NeverEnds' ./explore/format/... ./explore/table/delta ./explore/table/folder ./explore/table/iceberg ./explore/table/zip ./explore/internal/scan ./explore/internal/sql ./share ./server

  test:browser:
    desc: Test the page in Chromium, and its essentials in Firefox.
    deps: [build, tpch]
    cmd: go test -count=1 -timeout=25m ./browser-tests

  test:dist:
    desc: Run "dist", check every archive, and use this machine's in Chromium. The browser's tests do so with bin/lakeglass alone.
    cmds:
      - task: dist
      - task: binary
      - go test -count=1 -run TestRelease ./browser-tests -dist ../dist

  screenshots:
    desc: Write a picture of every view to .cache/screenshots, wide and narrow, light and dark, and the README's to docs.
    deps: [build]
    cmds:
      - rm -rf .cache/screenshots
      - go test -count=1 -run 'TestScreenshots|TestReadmePicture' ./browser-tests -screenshots ../.cache/screenshots -readme-picture ../docs/screenshot.png

  tpch:
    desc: Write small TPC-H tables, and DuckDB's answers over them, for the tests. Needs Python.
    # Outside CI, a machine without Python skips those tests.
    status: ["{{.WITHOUT_PYTHON}}"]
    cmds:
      - task: install:python
      - "{{.VENV_PYTHON}} internal/tpch/reference.py"

  lint:
    desc: Lint Go, TypeScript and Python, and check that generated code and go.mod are current.
    cmds: [task: lint:go, task: lint:typescript, task: lint:python]

  lint:go:
    deps: [install:linter]
    cmds:
      - go mod tidy -diff
      - "{{.TEMPL}} generate -path web -check"
      - '"{{.LINTER_FOLDER}}/golangci-lint{{exeExt}}" run ./...'
      # Every other file is also part of the native build.
      - GOOS=js GOARCH=wasm "{{.LINTER_FOLDER}}/golangci-lint{{exeExt}}" run ./wasm/...
      # Only the newer toolchain can compile the SIMD files.
      - go run ./internal/wasmgo vet {{.WASM_PACKAGES}}
      - go run ./internal/wasmgo vet -tags lean ./wasm/engine ./explore

  lint:typescript:
    deps: [install:npm]
    cmds:
      - npx tsc
      - npx tsc --project browser-tests/bench/scripts
      - npx eslint --max-warnings 0 .

  lint:python:
    # Outside CI, a machine without Python has nothing to do here.
    status: ["{{.WITHOUT_PYTHON}}"]
    cmds:
      - task: install:python
      - "{{.VENV_PYTHON}} -m ruff check"
      - "{{.VENV_PYTHON}} -m ruff format --check"
      - "{{.VENV_PYTHON}} -m mypy"

  bench:
    desc: Time Lakeglass beside DuckDB, DuckDB-Wasm, deltalake and delta-sharing, and check its memory on large tables. Needs Python. Flags follow --.
    deps: [build, install:python, install:sharing, install:npm]
    cmds:
      - go run ./browser-tests/bench -python {{.VENV_PYTHON}} -sharing-python {{.SHARING_PYTHON}} {{.CLI_ARGS}}
      # With flags, only some of the benchmark is wanted.
      - '{{if not .CLI_ARGS}}"{{.TASK_EXE}}" bench:spill{{end}}'

  bench:spill:
    desc: Sort, group and join ten times the memory budget in the browser. The tests do it with twice the budget.
    deps: [build]
    cmd: go test -count=1 -timeout=20m -v -run TestRowsBeyondTheBudgetSpill ./browser-tests -budgets 10

  interop:
    desc: Check our answers against pyarrow, DuckDB, deltalake, Spark and Delta Sharing's own client and server. Needs Python and Java.
    deps: [binary, install:spark]
    cmds:
      - "{{.VENV_PYTHON}} interop/cli_output.py bin/lakeglass{{exeExt}}"
      - "{{.VENV_PYTHON}} -m interop.arrow_output bin/lakeglass{{exeExt}}"
      - "{{.VENV_PYTHON}} -m interop.corpus_digests --check"
      - "{{.VENV_PYTHON}} -m interop.delta_histories bin/lakeglass{{exeExt}} {{.CLI_ARGS}}"
      - task: interop:sql
        vars: { CLI_ARGS: "" }
      - task: interop:iceberg
        vars: { CLI_ARGS: "" }
      - task: interop:vortex
        vars: { CLI_ARGS: "" }
      - task: interop:layout
      - task: interop:s3
      - task: interop:sharing
      - task: interop:spark
        vars: { CLI_ARGS: "" }

  interop:sql:
    desc: Compare every function and kind of query with Spark, on seeded random data. Needs Python and Java. Flags follow --.
    deps: [install:spark]
    cmd: "{{.VENV_PYTHON}} -m interop.sql {{.CLI_ARGS}}"

  interop:iceberg:
    desc: Have Spark write seeded random Iceberg histories, and check every snapshot and range of changes. Needs Python and a JDK. Flags follow --.
    deps: [binary, install:iceberg]
    cmd: "{{.ICEBERG_PYTHON}} -m interop.iceberg.histories bin/lakeglass{{exeExt}} {{.CLI_ARGS}}"

  interop:vortex:
    desc: Read random tables that vortex-data wrote, and have it read our exports. Needs Python. Flags follow --.
    deps: [binary, install:python]
    cmd: "{{.VENV_PYTHON}} -m interop.vortex bin/lakeglass{{exeExt}} {{.CLI_ARGS}}"

  interop:layout:
    desc: Check the layout procedures against pyarrow, DuckDB and vortex-data, and comparisons against DuckDB. Needs Python.
    deps: [binary, install:python]
    cmds:
      - "{{.VENV_PYTHON}} -m interop.layout bin/lakeglass{{exeExt}}"
      - "{{.VENV_PYTHON}} -m interop.compare bin/lakeglass{{exeExt}}"

  interop:s3:
    desc: Read files, Delta and Iceberg tables and a signed URL from an S3 server on loopback. Needs Python.
    deps: [binary, install:sharing]
    cmd: "{{.SHARING_PYTHON}} -m interop.s3 bin/lakeglass{{exeExt}}"

  interop:sharing:
    desc: Have the official Delta Sharing client read from us, and read from the reference server. Needs Python, Java and Maven.
    deps: [binary, install:sharing]
    cmds:
      - "{{.SHARING_PYTHON}} -m interop.sharing.official_client bin/lakeglass{{exeExt}}"
      - "{{.SHARING_PYTHON}} -m interop.sharing.our_client bin/lakeglass{{exeExt}}"

  interop:spark:
    desc: Start a Spark Connect server, compare answers with and without it, and use the page on it in Chromium. Needs Python and Java. Flags follow --.
    deps: [build, install:spark]
    cmd: "{{.VENV_PYTHON}} -m interop.connect bin/lakeglass{{exeExt}} {{.CLI_ARGS}}"

  interop:digests:
    desc: Have Spark read the Delta and Iceberg corpora again, and check the recorded digests. Needs Python and a JDK.
    deps: [install:spark, install:iceberg]
    cmds:
      - "{{.VENV_PYTHON}} -m interop.delta_digests --check {{.CLI_ARGS}}"
      - "{{if not .CLI_ARGS}}{{.ICEBERG_PYTHON}} -m interop.iceberg.digests --check{{end}}"

  install:linter:
    internal: true
    status: ['test -f "{{.LINTER_FOLDER}}/golangci-lint{{exeExt}}"']
    cmd: GOBIN="{{.LINTER_FOLDER}}" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@{{.LINTER_VERSION}}

  install:npm:
    sources: [package-lock.json]
    generates: [node_modules/.package-lock.json]
    cmd: npm ci

  install:spark:
    internal: true
    deps: [install:python]
    cmd: "{{.VENV_PYTHON}} -m pip install --quiet --group spark"

  install:sharing:
    internal: true
    sources: [pyproject.toml]
    generates: [.cache/venv-sharing/pyvenv.cfg]
    cmds:
      - "{{.PYTHON}} -m venv .cache/venv-sharing"
      - '{{.SHARING_PYTHON}} -m pip install --quiet "pip>=25.1"'
      - "{{.SHARING_PYTHON}} -m pip install --quiet --group sharing"

  install:iceberg:
    internal: true
    sources: [pyproject.toml]
    generates: [.cache/venv-iceberg/pyvenv.cfg]
    cmds:
      - "{{.PYTHON}} -m venv .cache/venv-iceberg"
      - '{{.ICEBERG_PYTHON}} -m pip install --quiet "pip>=25.1"'
      - "{{.ICEBERG_PYTHON}} -m pip install --quiet --group iceberg"

  install:python:
    internal: true
    sources: [pyproject.toml]
    generates: [.cache/venv/pyvenv.cfg]
    cmds:
      - "{{.PYTHON}} -m venv .cache/venv"
      # Dependency groups need pip 25.1.
      - '{{.VENV_PYTHON}} -m pip install --quiet "pip>=25.1"'
      - "{{.VENV_PYTHON}} -m pip install --quiet --group scripts --group lint"
