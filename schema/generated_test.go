package schema

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"covpipe/internal/pathname"
	"covpipe/stages"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	jsonSchema, err := JSONSchema(stages.All())
	if err != nil {
		t.Fatal(err)
	}
	var reference bytes.Buffer
	if err := Reference(&reference, stages.All()); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][]byte{"pipeline.schema.json": jsonSchema, "../docs/stages.md": reference.Bytes()} {
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale or missing; run `go generate ./schema`", path)
		}
	}
}

func TestShippedPipelines(t *testing.T) {
	examples, err := filepath.Glob("../examples/*/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	check := schemaCheck(t, stages.All())
	for _, path := range append(examples, "../pipeline.yaml") {
		if pathname.IsFile(filepath.Join(filepath.Dir(path), "go.mod")) {
			continue // A module of its own has stages of its own.
		}
		if _, err := Load(path, nil, stages.All()); err != nil {
			t.Error(err)
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := check(string(content)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
