// Package lcov writes the trace files that genhtml and coverage services read.
package lcov

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/pathname"
)

// Counts holds a count for every item of a table.
type Counts struct {
	Branches, Lines, Functions, Conditions []uint64
}

// record is one file's items, by their indexes in the table.
type record struct {
	functions, branches, lines, conditions []int
}

// oneLine keeps a name from starting a record of its own: the format has no escapes.
var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

// Write writes one suite's counts, with the paths of files resolved against root.
func Write(w io.Writer, name, root string, t *coverage.Table, counts Counts) error {
	out := bufio.NewWriter(w)
	for file, r := range recordsOf(t) {
		if len(r.lines) == 0 {
			continue
		}
		path := pathname.Abs(root, t.Files[file].Path)
		fmt.Fprintf(out, "TN:%s\nSF:%s\n", name, oneLine.Replace(path))
		lines := r.lineCounts(t, counts)
		r.writeFunctions(out, t, counts, lines)
		r.writeBranches(out, t, counts, lines)
		r.writeConditions(out, t, counts)
		writeLines(out, lines)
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
	for i, c := range t.Conditions {
		records[c.File].conditions = append(records[c.File].conditions, i)
	}
	return records
}

// writeFunctions uses mangled names, as lcov does, since a comma would end a
// name. Readers merge equal names, so a further version of a function is numbered.
func (r record) writeFunctions(out io.Writer, t *coverage.Table, counts Counts, lines map[int]uint64) {
	starts := r.starts(t, lines)
	misjudged := r.misjudgedStarts(starts, counts, lines)
	names := make([]string, len(r.functions))
	versions := map[string]int{}
	for i, index := range r.functions {
		f := t.Functions[index]
		name := strings.ReplaceAll(oneLine.Replace(cmp.Or(f.Mangled, f.Name)), ",", ";")
		versions[name]++
		if versions[name] > 1 {
			name += fmt.Sprintf(".version.%d", versions[name])
		}
		if misjudged[starts[i]] {
			name += noRangeMark
		}
		names[i] = name
		fmt.Fprintf(out, "FN:%d,%s\n", starts[i], name)
	}
	for i, index := range r.functions {
		fmt.Fprintf(out, "FNDA:%d,%s\n", counts.Functions[index], names[i])
	}
	fmt.Fprintf(out, "FNF:%d\nFNH:%d\n", len(r.functions), reached(r.functions, counts.Functions))
}

// writeBranches gives each function on a line a block of its own, or the
// instances of a template would be read as one.
func (r record) writeBranches(out io.Writer, t *coverage.Table, counts Counts, lines map[int]uint64) {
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
		if lines[b.Line] > 0 {
			taken = fmt.Sprint(counts.Branches[index])
		}
		fmt.Fprintf(out, "BRDA:%d,%d,%d,%s\n", b.Line, block, b.Number, taken)
	}
	fmt.Fprintf(out, "BRF:%d\nBRH:%d\n", len(r.branches), reached(r.branches, counts.Branches))
}

// writeConditions makes one group of all the conditions on a line, since lcov merges the groups that have the same size.
func (r record) writeConditions(out io.Writer, t *coverage.Table, counts Counts) {
	if len(r.conditions) == 0 {
		return
	}
	outcomes, written := map[int]int{}, map[int]int{}
	for _, index := range r.conditions {
		outcomes[t.Conditions[index].Line]++
	}
	for _, index := range r.conditions {
		c, sense := t.Conditions[index], "f"
		if c.True {
			sense = "t"
		}
		fmt.Fprintf(out, "MCDC:%d,%d,%s,%d,%d,condition %d of decision %d\n",
			c.Line, outcomes[c.Line]/2, sense, min(counts.Conditions[index], 1), written[c.Line]/2, c.Number, c.Decision)
		written[c.Line]++
	}
	fmt.Fprintf(out, "MCF:%d\nMCH:%d\n", len(r.conditions), reached(r.conditions, counts.Conditions))
}

func writeLines(out io.Writer, lines map[int]uint64) {
	executed := uint64(0)
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		fmt.Fprintf(out, "DA:%d,%d\n", line, lines[line])
		executed += min(lines[line], 1)
	}
	fmt.Fprintf(out, "LF:%d\nLH:%d\n", len(lines), executed)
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
