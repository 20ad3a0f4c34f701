package gcov

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Report is what gcov says of one object whose sources are placeholders.
type Report struct {
	// Calls is keyed by the functions' mangled names.
	Calls map[string]int64
	Lines []ReportedLine
}

// ReportedLine is a line with code. Instances of a template each report their own.
type ReportedLine struct {
	Place
	// Function is reliable only where it names an instance.
	Function string
	Count    int64
	// Branches holds counts or percentages, whichever gcov printed.
	Branches []int64
	// Conditions holds 1 or 0 for each outcome, in the order of a Listing.
	Conditions []int64
}

// jsonCount accepts the floating-point numbers that gcov 9 writes from a million on.
type jsonCount int64

func (c *jsonCount) UnmarshalJSON(data []byte) error {
	if exact, err := strconv.ParseInt(string(data), 10, 64); err == nil {
		*c = jsonCount(exact)
		return nil
	}
	rounded, err := strconv.ParseFloat(string(data), 64)
	*c = jsonCount(rounded)
	return err
}

type jsonFile struct {
	File      string
	Functions []struct {
		Name  string
		Calls jsonCount `json:"execution_count"`
	}
	Lines []struct {
		Number     int    `json:"line_number"`
		Function   string `json:"function_name"`
		Count      jsonCount
		Branches   []struct{ Count jsonCount }
		Conditions []jsonDecision
	}
}

// ReadJSON reads the output of gcov --json-format --branch-probabilities.
func ReadJSON(r io.Reader) (*Report, error) {
	var document struct{ Files []jsonFile }
	if err := json.NewDecoder(r).Decode(&document); err != nil {
		return nil, err
	}
	report := &Report{Calls: map[string]int64{}}
	for _, f := range document.Files {
		file, err := placeholderNumber(f.File)
		if err != nil {
			return nil, err
		}
		for _, function := range f.Functions {
			report.Calls[function.Name] += int64(function.Calls)
		}
		for _, l := range f.Lines {
			line := ReportedLine{Place: Place{file, l.Number}, Function: l.Function, Count: int64(l.Count)}
			for _, branch := range l.Branches {
				line.Branches = append(line.Branches, int64(branch.Count))
			}
			for _, decision := range l.Conditions {
				line.Conditions = decision.appendOutcomes(line.Conditions)
			}
			report.Lines = append(report.Lines, line)
		}
	}
	return report, nil
}

// longestTextLine has room for the longest mangled names.
const longestTextLine = 64 << 20

// ReadText reads the annotated sources that gcov -b and llvm-cov gcov -b print.
func ReadText(r io.Reader) (*Report, error) {
	t := textReader{Report: Report{Calls: map[string]int64{}}}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, longestTextLine)
	for lines.Scan() {
		if err := t.read(lines.Text()); err != nil {
			return nil, fmt.Errorf("%q: %w", lines.Text(), err)
		}
	}
	return &t.Report, lines.Err()
}

type textReader struct {
	Report
	file int
}

func (t *textReader) read(line string) (err error) {
	if rest, found := strings.CutPrefix(line, "function "); found {
		name, rest, _ := strings.Cut(rest, " called ")
		calls, _, _ := strings.Cut(rest, " ")
		count, err := textCount(calls)
		t.Calls[name] += count
		return err
	}
	if strings.HasPrefix(line, "branch ") && len(t.Lines) > 0 {
		figure := int64(0) // for "never executed"
		if _, rest, taken := strings.Cut(line, " taken "); taken {
			word, _, _ := strings.Cut(rest, " ")
			figure, err = textCount(strings.TrimSuffix(word, "%"))
		}
		last := &t.Lines[len(t.Lines)-1]
		last.Branches = append(last.Branches, figure)
		return err
	}
	if fields := strings.SplitN(line, ":", 3); len(fields) == 3 {
		return t.sourceLine(strings.TrimSpace(fields[0]), strings.TrimSpace(fields[1]), fields[2])
	}
	return nil
}

func (t *textReader) sourceLine(count, number, text string) (err error) {
	if name, found := strings.CutPrefix(text, "Source:"); found {
		t.file, err = placeholderNumber(name)
		return err
	}
	if count == "-" {
		return nil
	}
	line := ReportedLine{Place: Place{File: t.file}}
	line.Line, err = strconv.Atoi(number)
	if err != nil {
		return err
	}
	if count != "#####" && count != "=====" {
		line.Count, err = textCount(strings.TrimSuffix(count, "*"))
	}
	t.Lines = append(t.Lines, line)
	return err
}

// textCount reads a count that may have wrapped around: llvm-cov prints them unsigned.
func textCount(word string) (int64, error) {
	if unsigned, err := strconv.ParseUint(word, 10, 64); err == nil {
		return int64(unsigned), nil
	}
	return strconv.ParseInt(word, 10, 64)
}
