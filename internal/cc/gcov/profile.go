package gcov

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// Profile holds the counters of one run that are not zero. Equal counts
// give equal bytes, whatever the stamps and paths.
//
// Each function that ran has a record of unsigned varints: its object, its
// place in the notes, then for each counter the distance from the one before
// and the count. A zero byte ends the record; no distance or count holds one.
// The masks of its decisions, if it has any, follow its arcs as further counters.
type Profile []byte

// AppendProfile adds the contents of the object's .gcda file to p. Objects must
// be added in ascending order. It is safe for concurrent use.
func (n *Notes) AppendProfile(p Profile, object int, gcda []byte) (Profile, error) {
	longer, err := n.appendProfile(p, object, reader{data: gcda})
	if err != nil {
		return p, fmt.Errorf("the counters file is %w", err)
	}
	return longer, nil
}

func (n *Notes) appendProfile(p Profile, object int, r reader) (Profile, error) {
	if err := n.checkHeader(&r); err != nil {
		return nil, err
	}
	current := -1
	w := recordWriter{p: p, object: object, last: -1}
	awaited := false // whether the current function's counters are still to come
	for {
		tag := r.word()
		if tag == tagEnd {
			w.end()
			return w.p, checkEnd(&r, awaited)
		}
		body, zeros := r.counterBody(tag)
		var err error
		switch {
		case r.short:
			err = fmt.Errorf("%w: it ends within a record", ErrTruncated)
		case tag == tagFunction && awaited, tag == tagCounters && !awaited:
			err = fmt.Errorf("%w: its functions and counters do not alternate", ErrDamaged)
		case tag == tagFunction && len(body.data) > 0: // an empty one was dropped by the linker
			w.end()
			current, err = n.findFunction(&body, current+1)
			awaited = err == nil && n.functions[current].counters > 0
		case tag == tagCounters:
			err = n.functions[current].checkSize(len(body.data), zeros, n.functions[current].counters)
			w.add(current, 0, body.data)
			awaited = false
		case tag == tagMasks && (current < 0 || awaited || w.last >= n.functions[current].counters):
			err = fmt.Errorf("%w: its conditions are out of place", ErrDamaged)
		case tag == tagMasks:
			err = n.functions[current].checkSize(len(body.data), zeros, n.functions[current].masks())
			w.add(current, n.functions[current].counters, body.data)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (n *Notes) checkHeader(r *reader) error {
	v, stamp, err := r.header(countersMagic)
	switch {
	case err != nil:
		return err
	case v != n.version:
		return fmt.Errorf("%w: its version is %q and that of the notes %q, so another compiler made it", ErrForeign, v, n.version)
	case stamp != n.stamp:
		return fmt.Errorf("%w: its stamp is not that of the notes, so it comes from another build", ErrForeign)
	}
	return nil
}

func checkEnd(r *reader, awaited bool) error {
	switch {
	case r.short:
		return fmt.Errorf("%w: its end mark is missing", ErrTruncated)
	case awaited || len(r.data) > 4 || len(bytes.TrimLeft(r.data, "\x00")) > 0: // Clang's has a second word
		return fmt.Errorf("%w: its end mark is out of place", ErrDamaged)
	}
	return nil
}

// counterBody reads a record's length and body. A negative length stands for
// counters that are all zero and were left out; zeros is their size in bytes.
func (r *reader) counterBody(tag uint32) (body reader, zeros uint64) {
	length := r.word()
	if int32(length) < 0 && tagCounters <= tag && tag <= tagLastCounters {
		return reader{}, uint64(-length) * uint64(r.unit)
	}
	return r.body(length), 0
}

// findFunction returns the place in the notes of a function's record. Both
// files have the same order, but the counters may skip functions.
func (n *Notes) findFunction(r *reader, next int) (int, error) {
	found := r.identity()
	if r.short {
		return 0, fmt.Errorf("%w: a function's record is too short", ErrDamaged)
	}
	for index := next; index < len(n.functions); index++ {
		if n.functions[index].identity == found {
			return index, nil
		}
	}
	return 0, fmt.Errorf("%w: it counts a function that the notes lack or describe otherwise, so it comes from another build", ErrForeign)
}

// checkSize compares the bytes that a record has, and those that it leaves out as zeros, with the number of counters in the notes.
func (f *function) checkSize(written int, zeros uint64, counters int) error {
	if uint64(written)+zeros != 8*uint64(counters) {
		return fmt.Errorf("%w: %q has not the %d counters that its notes give", ErrDamaged, f.name, counters)
	}
	return nil
}

// recordWriter appends the records of one object to a profile.
type recordWriter struct {
	p      Profile
	object int
	// last is the place of the last counter in the open record, or -1 if no record is open.
	last int
}

// add appends those of a function's counters, from the place first on, that are not zero.
func (w *recordWriter) add(function, first int, counters []byte) {
	for i := first; len(counters) >= 8; i, counters = i+1, counters[8:] {
		count := binary.LittleEndian.Uint64(counters)
		if count == 0 {
			continue
		}
		if w.last < 0 {
			w.p = binary.AppendUvarint(binary.AppendUvarint(w.p, uint64(w.object)), uint64(function))
		}
		w.p = binary.AppendUvarint(binary.AppendUvarint(w.p, uint64(i-w.last)), count)
		w.last = i
	}
}

func (w *recordWriter) end() {
	if w.last >= 0 {
		w.p, w.last = append(w.p, 0), -1
	}
}

// Record is the part of a profile that belongs to one function.
type Record struct {
	Object, Function uint64
	counters         []byte
}

// ErrProfile marks a profile that AppendProfile did not make from the same notes.
var ErrProfile = fmt.Errorf("the stored counters are %w, or come from another build", ErrDamaged)

// Next splits off the first record of a profile that is not empty.
func (p Profile) Next() (Record, Profile, error) {
	object, size := binary.Uvarint(p)
	if size <= 0 {
		return Record{}, nil, ErrProfile
	}
	p = p[size:]
	function, size := binary.Uvarint(p)
	if size <= 0 {
		return Record{}, nil, ErrProfile
	}
	counters, rest, ended := bytes.Cut(p[size:], []byte{0})
	if !ended {
		return Record{}, nil, ErrProfile
	}
	return Record{object, function, counters}, rest, nil
}

// Append adds the record to a profile. Records must be added in the order of their objects and functions.
func (r Record) Append(p Profile) Profile {
	p = binary.AppendUvarint(binary.AppendUvarint(p, r.Object), r.Function)
	return append(append(p, r.counters...), 0)
}

// Values returns the record's counters, up to the last that is not zero. The record must come from AppendProfile.
func (r Record) Values() []uint64 {
	var values []uint64
	for data := r.counters; len(data) > 0; {
		distance, size := binary.Uvarint(data)
		count, more := binary.Uvarint(data[size:])
		values = append(append(values, make([]uint64, distance-1)...), count)
		data = data[size+more:]
	}
	return values
}
