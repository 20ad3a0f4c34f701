package measure

import (
	"crypto/sha256"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
)

func wantProfile(t *testing.T, got gcov.Profile, want Run) {
	t.Helper()
	wantRuns(t, []Run{{Profiles: []gcov.Profile{got}}}, want)
}

func TestAccumulate(t *testing.T) {
	p := actor(t)
	prefix := filepath.Join(t.TempDir(), "100%p")
	tests := commandTests(append(counting(40), "raise 11")...)
	check(t, Accumulate(t.Context(), p, Settings{Repeat: 2, Mode: Fork}, suite.Commands, each(tests), prefix, 3, nil))
	wantProfile(t, profileUnder(t, p, prefix), byHand(t, p, "for n in $(seq 0 39); do ./prog count $n; done"))
}

func TestObserve(t *testing.T) {
	p := actor(t)
	shell(t, p.Root, `gcc -pthread "$SRC/actor.c" -ldl -o plain; rm prog`, "SRC="+must(filepath.Abs("testdata"))(t))
	digest := func(output []byte) [16]byte {
		sum := sha256.Sum256(output)
		return [16]byte(sum[:])
	}
	observe := func(t *testing.T, s Settings, form suite.Form, tests []suite.Test, want ...Behaviour) {
		t.Helper()
		got := make([]Behaviour, len(tests))
		plain := []string{filepath.Join(p.Root, "plain")}
		check(t, Observe(t.Context(), p, plain, s, form, each(tests), 2, func(i int, o Observation) { got[i] = o.Behaviour }))
		if !slices.Equal(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	}
	hello := Behaviour{digest([]byte("hello\n")), process.Ending{Code: 0}}
	forEachMode(t, func(t *testing.T, mode Mode) {
		s := Settings{Mode: mode, Dir: t.TempDir()}
		observe(t, s, suite.Commands, commandTests("say hello", "exit 3", "raise 11", "flood 3", "daemon pids say hello"),
			hello, Behaviour{Ending: process.Ending{Code: 3}}, Behaviour{Ending: process.Ending{Kind: process.Signalled, Code: 11}},
			Behaviour{digest(make([]byte, 3<<20)), process.Ending{Code: 0}}, hello)
		wantDead(t, filepath.Join(s.Dir, "pids"), 1)

		observe(t, Settings{Mode: mode, Timeout: 50 * time.Millisecond}, suite.Commands, commandTests("flood -1"),
			Behaviour{Ending: process.Ending{Kind: process.TimedOut}})
		observe(t, Settings{Mode: mode, Args: []string{"say", "@@"}}, suite.Lines, []suite.Test{suite.LineTest("x")},
			Behaviour{digest([]byte(stdinPath + "\n")), process.Ending{Code: 0}})
	})
	observe(t, Settings{}, suite.Commands, slices.Repeat(commandTests("say hello"), 50), slices.Repeat([]Behaviour{hello}, 50)...)
}
