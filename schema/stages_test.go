package schema

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"covpipe/internal/pipeline/spec"
	"covpipe/stage"
)

// The stages here have an option of every type that the decoder takes.

type field struct {
	Type string      `json:"type" validate:"required,oneof=int choice list" doc:"What it holds."`
	Min  json.Number `json:"min" doc:"The least value."`
	Of   []string    `json:"of" doc:"The choices."`
	Item *field      `json:"item" doc:"A list's items."`
}

type generateOptions struct {
	N      int     `json:"n" validate:"min=1,max=10000000" doc:"How many."`
	Seed   uint64  `json:"seed" doc:"Where to start."`
	Values []field `json:"values" validate:"min=1,dive" doc:"The fields."`
}

func (*generateOptions) Bind(p *stage.Ports) stage.Work {
	p.Makes = []string{"suite"}
	return stage.Work{}
}

type cmake struct {
	Source string   `json:"source" shorthand:"true" validate:"required" doc:"The project."`
	Args   []string `json:"args" doc:"Its arguments."`
}

type runOptions struct {
	Args    []string          `json:"args" doc:"Arguments, a | b."`
	CMake   *cmake            `json:"cmake" doc:"The build."`
	Env     map[string]string `json:"env" doc:"Variables."`
	Timeout stage.Duration    `json:"timeout" doc:"The longest run."`
	Memory  stage.Size        `json:"memory" doc:"The most memory."`
}

func (*runOptions) Bind(*stage.Ports) stage.Work { return stage.Work{} }

type limits struct {
	K      *int  `json:"k" validate:"omitempty,min=1" doc:"The most tests."`
	Budget int64 `json:"budget" doc:"The most cost."`
}

type reduceOptions struct {
	limits
	Fill bool `json:"fill" doc:"Go on to k."`
}

func (*reduceOptions) Bind(p *stage.Ports) stage.Work {
	p.Needs, p.Makes = []stage.Input{{Kind: "suite"}}, []string{"selection"}
	return stage.Work{}
}

func (o *reduceOptions) Check() []stage.Problem {
	if o.K != nil && o.Budget != 0 {
		return []stage.Problem{{Option: "budget", Message: "give `k` or `budget`, not both"}}
	}
	return nil
}

type format string

type reportOptions struct {
	Formats   []format `json:"formats" validate:"dive,oneof=text json html" doc:"What to write."`
	FailUnder *float64 `json:"fail-under" validate:"omitempty,gt=0,max=100" doc:"The least percent."`
}

func (*reportOptions) Bind(p *stage.Ports) stage.Work {
	p.Needs = []stage.Input{{Kind: "selection", Optional: true}}
	return stage.Work{}
}

var testStages = []*stage.Stage{
	{Name: "generate", Summary: "Draws tests.", Details: "At\nrandom.\n\n- one\n- two", Defaults: func() stage.Options {
		return &generateOptions{N: 100, Seed: 1, Values: []field{{Type: "int", Min: "-5"}}}
	}},
	{Name: "run", Summary: "Runs tests.", Defaults: func() stage.Options { return &runOptions{Timeout: stage.Duration(10 * time.Second)} }},
	{Name: "greedy-reduce", Summary: "Picks tests.", Defaults: func() stage.Options { return &reduceOptions{} }},
	{Name: "report", Summary: "Reports.", Defaults: func() stage.Options { return &reportOptions{Formats: []format{"text", "json"}} }},
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// loadText loads a file named p.yaml without touching the disk.
func loadText(content string, overrides ...string) ([]spec.Step, error) {
	l := loader{known: testStages}
	_, steps := l.load(&source{name: "p.yaml", text: content}, overrides)
	return steps, l.err()
}
