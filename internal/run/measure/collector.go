package measure

import (
	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/process"
)

// collectors lists the ways to get a test's counters. The first that finds any
// gives the test's profile. A collector is one file and one line here.
var collectors = []newCollector{newMemoryCollector, newGcdaCollector}

// newCollector makes the collector of one server, and adds to the server's setup what it needs.
type newCollector func(s *serverInstance, setup *process.Setup) collector

// A collector finds a test's counters in its outcome.
type collector interface {
	// collect returns nil if it finds no counters. The profile may be shared, and must not be changed.
	collect(o *process.Outcome) (gcov.Profile, error)
}
