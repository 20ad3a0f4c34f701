package measure

import (
	"os"
	"path/filepath"
	"slices"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
)

// keepsStateFile, in a Job's Cache, holds the ID of the last build that was found to keep state.
const keepsStateFile = "keeps-state"

// MayPersist reports whether the results for a suite may come from Persistent mode.
func (s Settings) MayPersist(p *build.Program, tests suite.Suite) bool {
	chosen := s.Mode == Persistent || s.Mode == Auto && tests.Len > afterSamples && !s.Isolate && !s.KeepsState
	return chosen && slices.ContainsFunc(p.Binaries, func(binary string) bool { return fuzzes(p, binary, tests.Form) })
}

// KeepsState reports whether Persistent mode is known to give wrong results for a build. If found is
// set, it first records that, so that later sessions and shards do not have to find it out again.
func KeepsState(cache, buildID string, found bool) (bool, error) {
	path := filepath.Join(cache, keepsStateFile)
	if found {
		return true, os.WriteFile(path, []byte(buildID), 0o666)
	}
	recorded, _ := os.ReadFile(path) // Mostly there is no such file.
	return string(recorded) == buildID, nil
}
