version: "2"

run:
  relative-path-mode: cfg

linters:
  default: standard
  enable: [errorlint, gocritic, misspell, revive, unconvert, unparam]
  exclusions:
    # Our own output is linted like any other code, with staticcheck and unused above all.
    generated: disable
    paths:
      - zz_generated\.deepcopy\.go$
      - \.pb\.go$
    rules:
      # The runtime's tests read better without the name of their helpers' package.
      - path: ^runtime/.*_test\.go$
        linters: [revive, staticcheck]
        text: dot.imports
      # These tests hold misspelled markers.
      - path: ^markers/.*_test\.go$
        linters: [misspell]
      # Generated code is held to the standard linters, and not to those of style.
      - path: zz_generated\..*\.go$
        linters: [gocritic, misspell, revive, unconvert, unparam]
      # A deprecated field is still compared, and quick fixes are for people.
      - path: zz_generated\..*\.go$
        linters: [staticcheck]
        text: ^(SA1019|QF\d+)

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
