package measure

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/counters"
	"covpipe/internal/run/process"
)

// memoryCollector takes the counters that a forked test has left in memory. It finds none
// for a test that had a child, opened a library or did not end by exit: that one writes files.
type memoryCollector struct{ counters *counterMap }

func newMemoryCollector(s *serverInstance, setup *process.Setup) collector {
	if s.counterMap != nil {
		setup.CounterMap = s.counterMap.path
	}
	return memoryCollector{s.counterMap}
}

func (m memoryCollector) collect(o *process.Outcome) (gcov.Profile, error) {
	if !o.InMemory {
		return nil, nil
	}
	return m.counters.Profile(append([]byte{}, o.Profile...))
}

// counterMap is a counters.Map that has been written to a scratch file.
type counterMap struct {
	*counters.Map
	path string
	// startup is how long a run takes that does nothing but start and end.
	startup time.Duration
}

// markingRun runs a program with the marking map, and calls visit with its outcome.
type markingRun func(marking *counterMap, visit func(*process.Outcome) error) error

// counterMaps holds a pool's maps, each made by the first worker that asks. It is safe for concurrent use.
type counterMaps struct {
	mu        sync.Mutex
	libraries []counters.Module
	made      map[string]madeMap
}

type madeMap struct {
	*counterMap
	err error
}

// counterMap returns a program's map for one mode, or says why its counters cannot be read from memory.
func (p *Pool) counterMap(mode Mode, program string, run markingRun) (*counterMap, error) {
	p.maps.mu.Lock()
	defer p.maps.mu.Unlock()
	key := string(mode) + " " + program
	made, known := p.maps.made[key]
	if !known {
		made.counterMap, made.err = p.makeCounterMap(program, filepath.Join(p.memory.Dir, fmt.Sprint("map-", len(p.maps.made))), run)
		p.maps.made[key] = made
	}
	return made.counterMap, made.err
}

func (p *Pool) makeCounterMap(program, path string, run markingRun) (*counterMap, error) {
	main, err := counters.ReadModule(p.actual(program))
	if err != nil {
		return nil, err
	}
	for _, library := range p.program.Libraries[len(p.maps.libraries):] {
		module, err := counters.ReadModule(p.actual(library))
		if err != nil {
			return nil, err
		}
		p.maps.libraries = append(p.maps.libraries, module)
	}
	marking := &counterMap{Map: counters.NewMarkingMap(main, p.maps.libraries...), path: path}
	if err := os.WriteFile(path, marking.Encode(), 0o600); err != nil {
		return nil, err
	}
	resolved := &counterMap{path: path}
	err = run(marking, func(o *process.Outcome) (err error) {
		resolved.startup = o.Time
		resolved.Map, err = p.resolve(marking.Map, o)
		return err
	})
	if err != nil {
		return nil, err
	}
	return resolved, os.WriteFile(path, resolved.Encode(), 0o600)
}

func (p *Pool) resolve(marking *counters.Map, o *process.Outcome) (*counters.Map, error) {
	if o.Ending != (process.Ending{Kind: process.Exited}) {
		return nil, fmt.Errorf("a run without any input ends in %s", cmp.Or(sanitizerFinding(o.Output).String(), o.Ending.String()))
	}
	var (
		marked  gcov.Profile
		objects []int
		err     error
	)
	for _, file := range o.Files {
		if file.Index >= len(p.notes) || p.notes[file.Index].Counters() == 0 {
			continue
		}
		objects = append(objects, file.Index)
		if marked, err = p.notes[file.Index].AppendProfile(marked, file.Index, file.Data); err != nil {
			return nil, err
		}
	}
	return marking.Resolve(marked, objects)
}

// runOnce makes one request of a server, and calls visit with its outcome.
func (s *serverInstance) runOnce(r process.Request, visit func(*process.Outcome) error) error {
	return s.server.Run([]process.Request{r}, func(_ int, o *process.Outcome) error { return visit(o) })
}
