package artifact

import (
	"iter"
	"time"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/stage"
)

// Runs is how each test ended, with its counters.
var Runs = stage.Kind[RunSet]{Name: "runs", Write: writeRuns, Read: readRuns}

// RunSet holds the runs of a suite.
type RunSet struct {
	Settings measure.Settings
	// Inputs identifies all that the tests read, so that a stage which runs them too is stale once that changes.
	// It is asked for after the last run.
	Inputs func() string
	// Runs is written with a run for each test, and read with equal runs only once.
	Runs iter.Seq2[measure.Run, error]
	// Class, once read, gives each test's place in Runs.
	Class []uint32
}

type runsHead struct {
	Settings storedSettings `cbor:"Settings"`
	Class    []uint32       `cbor:"Class"`
	Inputs   string         `cbor:"Inputs,omitempty"`
}

type storedSettings struct {
	Args          []string      `cbor:"Args"`
	Dir           string        `cbor:"Dir"`
	Isolate       bool          `cbor:"Isolate"`
	Env           []string      `cbor:"Env"`
	Timeout       time.Duration `cbor:"Timeout"`
	Memory        int64         `cbor:"Memory"`
	Repeat        int           `cbor:"Repeat"`
	MeasureAborts bool          `cbor:"MeasureAborts"`
	Mode          measure.Mode  `cbor:"Mode"`
	Folders       []string      `cbor:"Folders,omitempty"`
}

// storedRunV1 is a run of format 1. Format 2 holds the bytes of Run.Encode.
type storedRunV1 struct {
	Unmeasured string         `cbor:"1,keyasint,omitempty"`
	Failed     bool           `cbor:"2,keyasint,omitempty"`
	Profiles   []gcov.Profile `cbor:"3,keyasint,omitempty"`
}

var (
	runsHeads    = Format[runsHead]{Name: "runs", Version: 1}
	distinctRuns = series[measure.Run, []byte]{
		format: Format[[]byte]{Name: "runs", Version: 2, Older: map[int]Migration[[]byte]{1: Migrate(upgradeRun)}},
		pack:   measure.Run.Encode,
	}
)

func upgradeRun(r storedRunV1) []byte {
	return measure.Run{Unmeasured: unmeasured.Parse(r.Unmeasured), Failed: r.Failed, Profiles: r.Profiles}.Encode()
}

func writeRuns(dir string, set RunSet) error {
	class, err := distinctRuns.writeDistinct(dir, set.Runs, func(run, key []byte) []byte { return append(key, run...) })
	if err != nil {
		return err
	}
	return runsHeads.writeHead(dir, runsHead{Settings: storedSettings(set.Settings), Class: class, Inputs: set.Inputs()})
}

func readRuns(dir string) (RunSet, error) {
	head, err := runsHeads.readHead(dir)
	if err != nil {
		return RunSet{}, err
	}
	count, err := countClasses(dir, head.Class)
	runs := distinctRuns.read(dir, count, measure.DecodeRun)
	return RunSet{Settings: measure.Settings(head.Settings), Inputs: func() string { return head.Inputs }, Runs: runs, Class: head.Class}, err
}
