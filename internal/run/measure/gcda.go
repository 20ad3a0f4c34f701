package measure

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/process"
)

func readNotes(objects []build.Object) (all []*gcov.Notes, err error) {
	for _, object := range objects {
		notes, err := gcov.ReadNotesFile(object.Notes)
		if err != nil {
			return nil, err
		}
		all = append(all, notes)
	}
	return all, nil
}

// memoBytes bounds the profiles that one worker remembers.
const memoBytes = 2 << 20

// gcdaCollector reads the .gcda files that a test writes. It remembers recent
// ones, so that it does not convert the same counters twice.
type gcdaCollector struct {
	pool *Pool
	// untouched holds, by object, what its file is like when none of its code ran.
	untouched map[int][]byte
	profiles  map[string]gcov.Profile
	size      int
	key       []byte
	touched   []process.File
}

func newGcdaCollector(s *serverInstance, setup *process.Setup) collector {
	for _, object := range s.pool.program.Objects {
		setup.Harvest = append(setup.Harvest, s.countersDir()+"/"+object.Counters)
	}
	return &gcdaCollector{pool: s.pool, untouched: map[int][]byte{}}
}

var errDiskFull = errors.New("counters were lost")

func (g *gcdaCollector) collect(o *process.Outcome) (profile gcov.Profile, err error) {
	if len(o.Files) > 0 {
		profile, err = g.profile(o.Files)
	}
	// A runtime does not reliably report that it could not write, so a missing or damaged file is a reason to look at the disk.
	if (err != nil || len(o.Files) < len(g.pool.notes)) && g.diskWasFull(o.Files) {
		return nil, fmt.Errorf("the disk of the scratch folder %s is full, so %w", g.pool.memory.Dir, errDiskFull)
	}
	return profile, err
}

// diskWasFull counts the disk as full if it has no more room than the workers may have freed by removing their files since.
func (g *gcdaCollector) diskWasFull(files []process.File) bool {
	size := 64 << 10
	for _, file := range files {
		size += len(file.Data) + 4<<10
	}
	g.pool.mu.Lock()
	size *= len(g.pool.workers)
	g.pool.mu.Unlock()
	return g.pool.memory.Room() < uint64(size)
}

func (g *gcdaCollector) profile(files []process.File) (gcov.Profile, error) {
	g.key, g.touched = g.key[:0], g.touched[:0]
	for _, file := range files {
		if idle, known := g.untouched[file.Index]; !known || !bytes.Equal(idle, file.Data) {
			g.touched = append(g.touched, file)
			g.key = appendField(binary.AppendUvarint(g.key, uint64(file.Index)), file.Data)
		}
	}
	if profile, known := g.profiles[string(g.key)]; known {
		return profile, nil
	}
	profile, err := g.convert()
	if err != nil {
		return nil, err
	}
	g.size += len(g.key) + len(profile)
	if g.profiles == nil || g.size > memoBytes {
		g.profiles, g.size = map[string]gcov.Profile{}, len(g.key)+len(profile)
	}
	g.profiles[string(g.key)] = profile
	return profile, nil
}

func (g *gcdaCollector) convert() (gcov.Profile, error) {
	profile := gcov.Profile{}
	for _, file := range g.touched {
		longer, err := g.pool.notes[file.Index].AppendProfile(profile, file.Index, file.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", g.pool.program.Objects[file.Index].Counters, err)
		}
		if len(longer) == len(profile) {
			g.untouched[file.Index] = bytes.Clone(file.Data)
		}
		profile = longer
	}
	return profile, nil
}
