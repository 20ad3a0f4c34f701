package spec

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"covpipe/stage"
)

// declared are options that only declare ports. An input that ends in "?" is optional.
type declared struct {
	needs, makes string
	removes      stage.Removal
}

func (d *declared) Bind(p *stage.Ports) stage.Work {
	for name := range strings.FieldsSeq(d.needs) {
		if name, optional := strings.CutSuffix(name, "?"); optional {
			stage.Want(p, stage.Kind[*int]{Name: name})
		} else {
			stage.Need(p, stage.Kind[int]{Name: name})
		}
	}
	for name := range strings.FieldsSeq(d.makes) {
		stage.Make(p, stage.Kind[int]{Name: name})
	}
	return stage.Work{Removes: d.removes}
}

func TestCheckOrder(t *testing.T) {
	newStage := func(name string, d declared) *stage.Stage {
		return &stage.Stage{Name: name, Defaults: func() stage.Options { return &d }}
	}
	known := []*stage.Stage{
		newStage("wipe", declared{removes: stage.Everything}),
		newStage("load", declared{makes: "suite"}),
		newStage("generate", declared{makes: "suite"}),
		newStage("check", declared{needs: "suite", makes: "verdict"}),
		newStage("report", declared{needs: "suite verdict?"}),
	}
	for pipeline, want := range map[string][]OrderProblem{
		"wipe load check report": nil,
		"load report":            nil,
		"load load":              {{1, "`load` is listed twice; keep one"}},
		"load generate":          {{1, "`load` and `generate` both make the suite; keep one"}},
		"load wipe":              {{1, "`wipe` would remove what the stages above it make; move it to the top"}},
		"load report check":      {{1, "`report` needs the verdict, which `check` makes only later; move `check` above it"}},
		"check report":           {{0, "`check` needs the suite, which no stage makes; add `load` or `generate` above it"}},
	} {
		var steps []*stage.Stage
		for name := range strings.FieldsSeq(pipeline) {
			steps = append(steps, known[slices.IndexFunc(known, func(s *stage.Stage) bool { return s.Name == name })])
		}
		if diff := cmp.Diff(want, CheckOrder(withDefaults(steps), known)); diff != "" {
			t.Errorf("%s:\n%s", pipeline, diff)
		}
	}
}
