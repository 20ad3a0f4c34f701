package trace

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/testenv"
)

// The fields are found by reflection, so that a new one cannot be left out of Encode's check for an empty trace.
func TestEachFieldAloneIsStored(t *testing.T) {
	full := reflect.ValueOf(Trace{
		Inputs: []Input{{Presence, "./\xff", "state"}}, Writes: []Write{{"./out", true}},
		Changed: "./a", Uncopied: "./b", Bypass: "./c", Outlived: true, Killed: true,
	})
	for i := range full.NumField() {
		var want Trace
		reflect.ValueOf(&want).Elem().Field(i).Set(full.Field(i))
		name := full.Type().Field(i).Name
		data, err := want.Encode()
		if err != nil || (len(data) == 0) != (name == "Parallel") {
			t.Errorf("%s: stored %d bytes (%v)", name, len(data), err)
		}
		if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v (%v)", name, got, err)
		}
	}
}

// logOf makes a log of entries such as "r data", in which paths start at root.
func logOf(root string, entries ...string) (log []byte) {
	for _, entry := range entries {
		kind, name, _ := strings.Cut(entry, " ")
		if strings.ContainsAny(kind, "rpmwt") && !filepath.IsAbs(name) {
			name = filepath.Join(root, name)
		}
		log = append(log, kind+name+"\x00"...)
	}
	return log
}

// trackerIn begins in the future, so that no file counts as changed during the run.
func trackerIn(root string) *Tracker {
	project := Project{Root: root, Dir: root, Programs: []string{filepath.Join(root, "prog")}}
	return NewTracker(project, time.Now().Add(time.Hour), nil, func(string) bool { return false })
}

func traceOf(t *testing.T, root string, entries ...string) Trace {
	t.Helper()
	trace, err := trackerIn(root).Trace(Test{Log: logOf(root, entries...)})
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func TestOnlyWhatATestDidNotMakeIsItsInput(t *testing.T) {
	root := testenv.Files(t, map[string]string{"data": "", "out": "", "made/x": "", "prog": ""})
	trace := traceOf(t, root,
		"r data", "m absent", "v OPTION", "v PWD", "r prog", "r /etc/passwd", "w out", "r out", "t tmp", "r tmp/x", "w made", "m made/x")
	var names []string
	for _, input := range trace.Inputs {
		names = append(names, input.Name)
	}
	if !slices.Equal(names, []string{"./absent", "./data", "OPTION"}) || !slices.Equal(trace.Writes, []Write{{"./out", true}}) {
		t.Errorf("got the inputs %q and the writes %v", names, trace.Writes)
	}
}

func TestATraceHoldsInACopyUntilAnInputDiffers(t *testing.T) {
	files := map[string]string{"read": "old", "probed": "old", "listed/a": "old"}
	trace := traceOf(t, testenv.Files(t, files), "r read", "p probed", "m absent", "r listed")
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

func TestOnlyTheDeathOfAnInstrumentedChildCounts(t *testing.T) {
	for log, want := range map[string]bool{
		"k 7 prog": true, "s 7 /build/prog,k 7 sh": true, "k 7 sh,s 7 /build/prog": true,
		"s 7 /bin/sleep,k 7 prog": false, "s 7 /build/prog,k 8 sh": false,
	} {
		if got := traceOf(t, os.TempDir(), strings.Split(log, ",")...).Killed; got != want {
			t.Errorf("%s: got %t", log, got)
		}
	}
}

func TestASummaryFindsTheTestsThatShareAFile(t *testing.T) {
	s := NewSummary(Project{Root: "/project"})
	s.Add(0, Trace{Parallel: true, Writes: []Write{{"./own", true}, {"./log", false}, {"./shared", false}}})
	s.Add(1, Trace{Parallel: true, Writes: []Write{{"./log", false}}})
	s.Add(2, Trace{Inputs: []Input{{Content, "./shared", "state"}}})
	if paths, tests := s.Conflicts(); !slices.Equal(paths, []string{"shared"}) || !slices.Equal(tests, []int32{0}) {
		t.Errorf("the tests %v should run again for %q", tests, paths)
	}
	if reader, writer, ok := s.Dependency(); !ok || reader != (Finding{2, "shared"}) || writer != 0 {
		t.Errorf("got the reader %v and the writer %d (%t)", reader, writer, ok)
	}
}
