version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    staticcheck:
      dot-import-whitelist: [github.com/mmcloughlin/avo/build, github.com/mmcloughlin/avo/operand]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Generators read like the assembly that they write.
      - {path: gen/, linters: [revive], text: dot-imports}
formatters:
  enable: [gofmt]
