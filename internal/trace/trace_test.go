package trace

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/testenv"
)

// The fields are found by reflection, so that a new one cannot be left out of Encode's check for an empty trace.
func TestEachFieldAloneIsStored(t *testing.T) {
	full := reflect.ValueOf(Trace{
		Inputs: []Input{{Presence, "./\xff", "state"}}, Changed: "./a", Bypass: "./b", Refusal: "c",
	})
	for i := range full.NumField() {
		var want Trace
		reflect.ValueOf(&want).Elem().Field(i).Set(full.Field(i))
		name := full.Type().Field(i).Name
		data, err := want.Encode()
		if err != nil || len(data) == 0 {
			t.Errorf("%s: stored %d bytes (%v)", name, len(data), err)
		}
		if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v (%v)", name, got, err)
		}
	}
}

var kindsByLetter = map[string]sandbox.Kind{
	"r": sandbox.Read, "l": sandbox.Listed, "p": sandbox.Probed, "w": sandbox.Overwrote, "m": sandbox.Made, "v": sandbox.Variable,
}

func trackerIn(root string) *Tracker {
	tracker := NewTracker(Project{Root: root, Programs: []string{filepath.Join(root, "prog")}})
	tracker.began = time.Now().Add(time.Hour) // No file then counts as changed during the run.
	return tracker
}

// traceOf takes entries such as "r data", in which paths start at root.
func traceOf(root string, entries ...string) Trace {
	var log sandbox.Log
	for _, entry := range entries {
		letter, name, _ := strings.Cut(entry, " ")
		if letter != "v" {
			name = pathname.Abs(root, name)
		}
		log = append(log, sandbox.Access{Kind: kindsByLetter[letter], Name: name})
	}
	return trackerIn(root).OfTest(log, nil)
}

func TestOnlyWhatATestDidNotMakeIsItsInput(t *testing.T) {
	root := testenv.Files(t, map[string]string{"data": "", "out": "", "prog": ""})
	trace := traceOf(root, "r data", "p absent", "v OPTION", "v PWD", "r prog", "r /usr/bin/env", "w out", "r out", "m tmp", "r tmp/x")
	names := lists.Map(trace.Inputs, func(in Input) string { return in.Name })
	if !slices.Equal(names, []string{"./absent", "./data", "./tmp", "OPTION"}) {
		t.Errorf("got the inputs %q", names)
	}
}

func TestATraceHoldsInACopyUntilAnInputDiffers(t *testing.T) {
	files := map[string]string{"read": "old", "probed": "old", "listed/a": "old"}
	trace := traceOf(testenv.Files(t, files), "r read", "p probed", "r absent", "l listed")
	for _, c := range []struct {
		name, content string
		holds         bool
	}{
		{"other", "new", true}, {"probed", "new", true}, {"listed/a", "new", true},
		{"read", "new", false}, {"probed", "longer", false}, {"absent", "", false}, {"listed/b", "", false},
	} {
		root := testenv.Files(t, files)
		testenv.Write(t, filepath.Join(root, c.name), c.content)
		if trackerIn(root).Holds(trace) != c.holds {
			t.Errorf("after writing %q to %s, Holds should be %t", c.content, c.name, c.holds)
		}
	}
}
