package gcov

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// A placeholder is a blank file that takes a source's place when gcov is asked.
// gcov's reports cannot spell every name, and omit lines that a source lacks.

const placeholderPrefix = "source-"

// Placeholder is the name of the placeholder for a file's number.
func Placeholder(file int) string { return placeholderPrefix + strconv.Itoa(file) }

func placeholderNumber(name string) (int, error) {
	file, err := strconv.Atoi(strings.TrimPrefix(name, placeholderPrefix))
	if err != nil {
		return 0, fmt.Errorf("it names the unknown source %q", name)
	}
	return file, nil
}

// Starts says on which lines functions start in rewritten notes.
type Starts int

const (
	// SameStarts leaves them where they are.
	SameStarts Starts = iota
	// SpreadStarts gives each its own. GCC's gcov then sees no instances, and so omits none from its text.
	SpreadStarts
	// TopStarts puts all on line 1. llvm-cov omits a function that starts on line 0 or after the last line with code.
	TopStarts
)

func (s Starts) line(original, ordinal uint32) uint32 {
	switch s {
	case SpreadStarts:
		return ordinal
	case TopStarts:
		return 1
	}
	return original
}

// WithPlaceholders returns a copy of data, the file that n was read from, that
// names placeholders for its sources. Files are numbered as for List. Flow graphs
// and the lines of blocks are not touched.
func (n *Notes) WithPlaceholders(data []byte, files []int, starts Starts) []byte {
	w := rewriter{version: n.version, names: map[string]string{}}
	for i, name := range n.Files {
		w.names[name] = Placeholder(files[i])
	}
	r := reader{data: data}
	_, _, _ = r.header(notesMagic) // ReadNotes has accepted it
	w.out = append(w.out, data[:len(data)-len(r.data)]...)
	if !n.version.classic() {
		r.text()
		w.text(".")
		w.word(r.word())
	}
	for functions := uint32(0); len(r.data) > 0; {
		tag := r.word()
		body := r.body(r.word())
		w.word(tag)
		w.word(0)
		start := len(w.out)
		switch tag {
		case tagFunction:
			functions++
			w.function(&body)
			w.word(starts.line(body.word(), functions))
		case tagLines:
			w.lines(&body)
		}
		w.out = append(w.out, body.data...)
		binary.LittleEndian.PutUint32(w.out[start-4:], uint32((len(w.out)-start)/r.unit))
	}
	return w.out
}

type rewriter struct {
	version version
	names   map[string]string
	out     []byte
}

func (w *rewriter) word(word uint32) { w.out = binary.LittleEndian.AppendUint32(w.out, word) }

func (w *rewriter) text(text string) {
	unit := w.version.unit()
	length := len(text)/unit + 1
	w.word(uint32(length))
	w.out = append(append(w.out, text...), make([]byte, length*unit-len(text))...)
}

// function copies a function's record up to its first line.
func (w *rewriter) function(r *reader) {
	w.out = append(w.out, r.take(12)...) // its identity
	w.text(string(r.text()))
	if !w.version.classic() {
		w.word(r.word())
	}
	w.text(w.names[string(r.text())])
}

func (w *rewriter) lines(r *reader) {
	w.word(r.word()) // the block
	for {
		line := r.word()
		w.word(line)
		if line != 0 {
			continue
		}
		name := r.text()
		if len(name) == 0 {
			w.word(0)
			return
		}
		w.text(w.names[string(name)])
	}
}
