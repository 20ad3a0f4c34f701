{{define "head" -}}
# Run this with `covpipe run`; the results land in out/.
# `covpipe stages NAME` lists a stage's options. Paths are relative to this file.
version: 1
stages:
{{- end}}

{{define "stage" -}}
- {{.Name}}{{if .Options}}:{{end}}
{{- range .Options}}
      {{.}}
{{- end}}
{{- end}}

{{define "scope" -}}
{{if .Exclude -}}
# Measure the project's own code, not its tests, its examples or other people's code.
  - gcov-parse:
      exclude: {{list .Exclude}}
{{- else -}}
- gcov-parse
{{- end}}
{{- end}}

{{define "tail" -}}
# Run the chosen tests again, and let the real gcov check them.
  - rerun
  - report
{{- end}}
