package measure

import (
	"path/filepath"
	"testing"

	"covpipe/internal/cc/gcov"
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
