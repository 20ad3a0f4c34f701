package main

import (
	"testing"

	"covpipe/internal/testenv"
)

// TestSandbox runs the transcripts in testdata/sandbox, in strict mode on every kind of system.
func TestSandbox(t *testing.T) {
	t.Parallel()
	for system := range testenv.Systems {
		if testenv.Strict() || system == testenv.ThisSystem() {
			t.Run(system, func(t *testing.T) {
				t.Parallel()
				runScripts(t, "testdata/sandbox", system)
			})
		}
	}
}
