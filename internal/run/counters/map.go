package counters

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"covpipe/internal/cc/gcov"
)

// A mark is a counter's number, from 1, in the high bits. The low bits go on counting.
const (
	markShift = 36
	maxMarks  = 1 << (63 - markShift)
)

// Map says where the counters of a program and its libraries are. It is safe for concurrent use.
type Map struct {
	marking bool
	modules []mappedModule
}

type mappedModule struct {
	Module
	spans []span
	// idle holds, for each counter of the spans, what a run counts that does nothing but start and end.
	idle []uint64
}

// span is a run of one function's counters that lie side by side. In a marking map, first is the number of its first mark, from 0.
type span struct {
	array
	object, function, first uint64
}

// NewMarkingMap returns the map that makes a program mark its counters. The program need not load all of the libraries.
func NewMarkingMap(program Module, libraries ...Module) *Map {
	program.size, program.date = 0, 0
	m, marks := &Map{marking: true}, uint64(0)
	for _, module := range append([]Module{program}, libraries...) {
		mapped := mappedModule{Module: module}
		for _, a := range module.arrays {
			mapped.spans = append(mapped.spans, span{array: a, first: marks})
			marks += a.count
		}
		m.modules = append(m.modules, mapped)
	}
	return m
}

// errUnmarked may also mean that an object is linked into two modules, whose marks then add up.
var errUnmarked = errors.New("its symbols do not account for all of its counters")

// Resolve returns the map to read counters by, given the profile of a run with the marking map m.
// Each of the objects that wrote a file in that run must have left its marks.
func (m *Map) Resolve(marked gcov.Profile, objects []int) (*Map, error) {
	type origin struct {
		module int
		array
	}
	// An array is known by its first mark, and is removed once that has been seen.
	origins := map[uint64]origin{}
	resolved := &Map{}
	for i, module := range m.modules {
		resolved.modules = append(resolved.modules, mappedModule{Module: module.Module})
		for _, s := range module.spans {
			if s.first+s.count >= maxMarks {
				return nil, errors.New("it has too many counters to mark")
			}
			origins[s.first+1] = origin{i, s.array}
		}
	}
	seen := map[uint64]bool{}
	for len(marked) > 0 {
		record, rest, err := marked.Next()
		if err != nil {
			return nil, err
		}
		marked, seen[record.Object] = rest, true
		values := record.Values()
		for first := uint64(0); len(values) > 0; {
			mark := values[0] >> markShift
			from, known := origins[mark]
			if !known || from.count == 0 {
				return nil, errUnmarked
			}
			delete(origins, mark)
			// The size of a symbol may include the padding that a sanitizer has added.
			module, count := &resolved.modules[from.module], uint64(0)
			for ; count < from.count && len(values) > 0 && values[0]>>markShift == mark+count; count++ {
				module.idle, values = append(module.idle, values[0]&(1<<markShift-1)), values[1:]
			}
			module.spans = append(module.spans, span{array{from.address, count}, record.Object, record.Function, first})
			first += count
		}
	}
	if len(seen) == 0 || slices.ContainsFunc(objects, func(object int) bool { return !seen[uint64(object)] }) {
		return nil, errUnmarked
	}
	resolved.modules = slices.DeleteFunc(resolved.modules, func(module mappedModule) bool { return len(module.spans) == 0 })
	return resolved, nil
}

// Encode gives the file that counters.c reads: 64-bit words, in the machine's own byte order.
func (m *Map) Encode() []byte {
	var modules, spans, idle []uint64
	spanCount := uint64(0)
	for _, module := range m.modules {
		modules = append(modules, module.size, module.date, module.runtime, spanCount, spanCount+uint64(len(module.spans)), 0, 0)
		spanCount += uint64(len(module.spans))
		for _, s := range module.spans {
			spans = append(spans, s.address, s.count, s.object, s.function, s.first)
		}
		idle = append(idle, module.idle...)
	}
	head := []uint64{0, uint64(len(m.modules)), spanCount, uint64(len(idle))}
	if m.marking {
		head[0] = 1
	}
	data, _ := binary.Append(nil, binary.NativeEndian, slices.Concat(head, modules, spans, idle)) // Words can always be encoded.
	return data
}

// Profile turns what counters.c wrote, which comes module by module, into the profile that the .gcda files would give.
// The result may share the memory of written.
func (m *Map) Profile(written []byte) (gcov.Profile, error) {
	if len(m.modules) == 1 {
		return written, nil
	}
	type part struct {
		gcov.Record
		bytes []byte
	}
	var parts []part
	for rest := gcov.Profile(written); len(rest) > 0; {
		record, after, err := rest.Next()
		if err != nil {
			return nil, err
		}
		parts, rest = append(parts, part{record, rest[:len(rest)-len(after)]}), after
	}
	slices.SortFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Function, b.Function))
	})
	profile := make(gcov.Profile, 0, len(written))
	for _, p := range parts {
		profile = append(profile, p.bytes...)
	}
	return profile, nil
}
