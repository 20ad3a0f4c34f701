package schema

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"covpipe/stage"
)

// schemaCheck returns a function that checks a pipeline file against the stages' JSON Schema.
func schemaCheck(t *testing.T, known []*stage.Stage) func(content string) error {
	t.Helper()
	text, err := JSONSchema(known)
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("pipeline.schema.json", document); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("pipeline.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return func(content string) error {
		var value any
		if err := yaml.Unmarshal([]byte(content), &value); err != nil {
			return err
		}
		return compiled.Validate(value)
	}
}

func TestJSONSchemaAgreesWithLoad(t *testing.T) {
	check := schemaCheck(t, testStages)
	for file, valid := range map[string]bool{
		"{version: 1, name: 2024, stages: [run, {report: null}]}":                         true,
		"stages: [run: {args: a, cmake: src, env: {A: 1}, timeout: 1s, memory: 1024}]":    true,
		"stages: [run: {args: [a, 1, true], cmake: {source: src}}]":                       true,
		"stages: [generate: {values: {type: list, item: {type: int, min: 0.5}}}]":         true,
		"stages: [generate, greedy-reduce: {k: 1}, report: {formats: html}]":              true,
		"stages: [generate: {values: [{type: list, item: {type: list, item: {of: a}}}]}]": false,
		"{version: 2, stages: [run]}":                                                     false,
		"{name: x}":                                                                       false,
		"stages: []":                                                                      false,
		"stages: [walk]":                                                                  false,
		"stages: [{run: {}, report: {}}]":                                                 false,
		"stages: [run: {arg: a}]":                                                         false,
		"stages: [run: {args: null}]":                                                     false,
		"stages: [generate: {n: 0}]":                                                      false,
		"stages: [generate: {n: 2.5}]":                                                    false,
		"stages: [generate: {seed: -1}]":                                                  false,
		"stages: [generate: {values: []}]":                                                false,
		"stages: [report: {formats: [pdf]}]":                                              false,
		"stages: [report: {fail-under: 0}]":                                               false,
		"stages: [report: {fail-under: 101}]":                                             false,
	} {
		_, loadErr := loadText(file)
		if schemaErr := check(file); (loadErr == nil) != valid || (schemaErr == nil) != valid {
			t.Errorf("%s\nvalid: %v\nLoad: %v\nJSON Schema: %v", file, valid, loadErr, schemaErr)
		}
	}
}

func TestDescribe(t *testing.T) {
	const want = `generate: Draws tests.

At random.

- one
- two

Artifacts read: none. Made: suite.

Options:
  n: integer, at least 1, at most 10,000,000 (default 100)
      How many.
  seed: integer (default 1)
      Where to start.
  values: list of mappings (default [{type: int, min: -5}])
      The fields.
  values[].type: int, choice or list (required)
      What it holds.
  values[].min: number
      The least value.
  values[].of: list of text
      The choices.
  values[].item: mapping like values[]
      A list's items.
`
	var got strings.Builder
	if err := Describe(&got, testStages[0]); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("description (-want +got):\n%s", diff)
	}
}

func TestReference(t *testing.T) {
	var page strings.Builder
	if err := Reference(&page, testStages); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{
		"| [`report`](#report) | Reports. | selection (optional) | none |",
		"| `args` | list of text |  | Arguments, a \\| b. |",
		"| `cmake` | mapping (or its `source` alone) |  | The build. |",
		"| `cmake.source` | text | required | The project. |",
		"| `timeout` | time | `10s` | The longest run. |",
		"| Nesting | 32 levels |",
	} {
		if !strings.Contains(page.String(), "\n"+row+"\n") {
			t.Errorf("the reference lacks the row %s", row)
		}
	}
}
