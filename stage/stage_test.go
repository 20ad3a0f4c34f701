package stage

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAnOutputFolderThatHoldsTheProjectIsNotOurOwn(t *testing.T) {
	for output, want := range map[string][]string{"/p/out": {"/p/store", "/p/out"}, "/p": {"/p/store"}, "/": {"/p/store"}} {
		if got := NewEnv("/p", "/p/store", output).Own(); !slices.Equal(got, want) {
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

func TestAnArtifactThatIsNeededTwiceIsOneInput(t *testing.T) {
	var p Ports
	kind := Kind[*string]{Name: "place", Read: func(dir string) (*string, error) { return &dir, nil }}
	first, second := Want(&p, kind), Need(&p, kind)
	if err := p.Needs[0].Load("here"); err != nil || len(p.Needs) != 1 || p.Needs[0].Optional || *first()+*second() != "herehere" {
		t.Errorf("got %+v and %v", p.Needs, err)
	}
	if Make(&p, kind)(&Context{}, nil) == nil {
		t.Error("a kind without Write was written")
	}
}

func TestTheManualShowsTheExample(t *testing.T) {
	manual, _ := os.ReadFile("../docs/own-stage.md")
	example, _ := os.ReadFile("../examples/own-stage/main.go")
	shown := regexp.MustCompile("(?s)```go\n(.*?)```").FindSubmatch(manual)
	if shown == nil || !strings.Contains(string(example), string(shown[1])) {
		t.Error("the code in docs/own-stage.md is not that of examples/own-stage")
	}
}
