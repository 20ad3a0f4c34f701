// Package lcov writes the trace files that genhtml and coverage services read.
package lcov

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/pathname"
)

// Counts holds a count for every item of a table.
type Counts struct {
	Branches, Lines, Functions []uint64
}

// record is one file's items, by their indexes in the table.
type record struct {
	functions, branches, lines []int
}

// oneLine keeps a name from starting a record of its own: the format has no escapes.
var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

// Write writes one suite's counts, with the paths of files resolved against root.
func Write(w io.Writer, name, root string, t *coverage.Table, counts Counts) error {
	out := bufio.NewWriter(w)
	for file, r := range recordsOf(t) {
		if len(r.lines)+len(r.branches)+len(r.functions) == 0 {
			continue
		}
		path := pathname.Abs(root, t.Files[file].Path)
		fmt.Fprintf(out, "TN:%s\nSF:%s\n", name, oneLine.Replace(path))
		r.writeFunctions(out, t, counts)
		r.writeBranches(out, t, counts)
		r.writeLines(out, t, counts)
		fmt.Fprintln(out, "end_of_record")
	}
	return out.Flush()
}

func recordsOf(t *coverage.Table) []record {
	records := make([]record, len(t.Files))
	for i, f := range t.Functions {
		records[f.File].functions = append(records[f.File].functions, i)
	}
	for i, b := range t.Branches {
		records[b.File].branches = append(records[b.File].branches, i)
	}
	for i, l := range t.Lines {
		records[l.File].lines = append(records[l.File].lines, i)
	}
	return records
}

// writeFunctions uses mangled names, as lcov does, since a comma would end a
// name. Readers merge equal names, so a further version of a function is numbered.
func (r record) writeFunctions(out io.Writer, t *coverage.Table, counts Counts) {
	names := make([]string, len(r.functions))
	versions := map[string]int{}
	for i, index := range r.functions {
		f := t.Functions[index]
		name := strings.ReplaceAll(oneLine.Replace(cmp.Or(f.Mangled, f.Name)), ",", ";")
		versions[name]++
		if versions[name] > 1 {
			name += fmt.Sprintf(".version.%d", versions[name])
		}
		names[i] = name
		fmt.Fprintf(out, "FN:%d,%s\n", f.Line, name)
	}
	for i, index := range r.functions {
		fmt.Fprintf(out, "FNDA:%d,%s\n", counts.Functions[index], names[i])
	}
	fmt.Fprintf(out, "FNF:%d\nFNH:%d\n", len(r.functions), reached(r.functions, counts.Functions))
}

// writeBranches gives each function on a line a block of its own, or the
// instances of a template would be read as one.
func (r record) writeBranches(out io.Writer, t *coverage.Table, counts Counts) {
	executed := map[int]bool{}
	for _, index := range r.lines {
		executed[t.Lines[index].Number] = counts.Lines[index] > 0
	}
	slices.SortStableFunc(r.branches, func(a, b int) int {
		return cmp.Or(t.Branches[a].Line-t.Branches[b].Line, t.Branches[a].Function-t.Branches[b].Function)
	})
	previous, block := coverage.Branch{Line: -1}, 0
	for _, index := range r.branches {
		b := t.Branches[index]
		if b.Line != previous.Line {
			block = 0
		} else if b.Function != previous.Function {
			block++
		}
		previous = b
		taken := "-"
		if count := counts.Branches[index]; count > 0 || executed[b.Line] {
			taken = fmt.Sprint(count)
		}
		fmt.Fprintf(out, "BRDA:%d,%d,%d,%s\n", b.Line, block, b.Number, taken)
	}
	fmt.Fprintf(out, "BRF:%d\nBRH:%d\n", len(r.branches), reached(r.branches, counts.Branches))
}

func (r record) writeLines(out io.Writer, t *coverage.Table, counts Counts) {
	for _, index := range r.lines {
		fmt.Fprintf(out, "DA:%d,%d\n", t.Lines[index].Number, counts.Lines[index])
	}
	fmt.Fprintf(out, "LF:%d\nLH:%d\n", len(r.lines), reached(r.lines, counts.Lines))
}

func reached(indexes []int, counts []uint64) int {
	n := 0
	for _, index := range indexes {
		if counts[index] > 0 {
			n++
		}
	}
	return n
}
