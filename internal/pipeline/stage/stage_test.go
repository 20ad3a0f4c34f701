package stage

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/pipeline/artifact"
)

// declared are options that only declare ports. An input that ends in "?" is optional.
type declared struct {
	needs, makes string
	removes      Removal
}

func (d *declared) Bind(p *Ports) Work {
	for name := range strings.FieldsSeq(d.needs) {
		if name, optional := strings.CutSuffix(name, "?"); optional {
			Want(p, artifact.Kind[*int]{Name: name})
		} else {
			Need(p, artifact.Kind[int]{Name: name})
		}
	}
	for name := range strings.FieldsSeq(d.makes) {
		Make(p, artifact.Kind[int]{Name: name})
	}
	return Work{Removes: d.removes}
}

func TestCheckOrder(t *testing.T) {
	newStage := func(name string, d declared) *Stage {
		return &Stage{Name: name, Defaults: func() Options { return &d }}
	}
	known := []*Stage{
		newStage("wipe", declared{removes: Everything}),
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
		var steps []*Stage
		for name := range strings.FieldsSeq(pipeline) {
			steps = append(steps, known[slices.IndexFunc(known, func(s *Stage) bool { return s.Name == name })])
		}
		if diff := cmp.Diff(want, CheckOrder(withDefaults(steps), known)); diff != "" {
			t.Errorf("%s:\n%s", pipeline, diff)
		}
	}
}

func TestPortsCarryAnArtifact(t *testing.T) {
	var maker, reader Ports
	save, timings := Make(&maker, artifact.Timings), Need(&reader, artifact.Timings)
	dir, want := t.TempDir(), []time.Duration{time.Second}
	if err := save(&Context{Dir: dir}, want); err != nil {
		t.Fatal(err)
	}
	if err := reader.Needs[0].Load(dir); err != nil || !slices.Equal(timings(), want) {
		t.Errorf("got %v and %v", timings(), err)
	}
}

func TestAnOutputFolderThatHoldsTheProjectIsNotOurOwn(t *testing.T) {
	for output, want := range map[string][]string{"/p/out": {"/p/store", "/p/out"}, "/p": {"/p/store"}, "/": {"/p/store"}} {
		if got := NewEnv(&Pipeline{Root: "/p", Output: output}, "/p/store").Own(); !slices.Equal(got, want) {
			t.Errorf("with the output in %s, got %v", output, got)
		}
	}
}

func TestScalarsNeedAnAmountAboveZero(t *testing.T) {
	var d Duration
	var s Size
	for _, text := range []string{"", "0", "-1s", "5 parsecs", "99EiB"} {
		if d.UnmarshalText([]byte(text)) == nil || s.UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if d.UnmarshalText([]byte("1m30s")) != nil || s.UnmarshalText([]byte("2KiB")) != nil || d != Duration(90*time.Second) || s != 2048 {
		t.Errorf("got %v and %v", d, s)
	}
}
