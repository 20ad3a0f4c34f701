// Command assignment prints the table of one course assignment. The Makefile
// starts it in the top folder, and the words after the name go to covpipe.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// exitWrongCall is covpipe's status for options that it refuses.
const exitWrongCall = 2

var assignments = map[string]func(table io.Writer, flags []string) error{
	"reduce":     reduce,
	"generators": generators,
	"prioritize": prioritize,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 || assignments[os.Args[1]] == nil {
		log.Fatal("usage: assignment reduce|generators|prioritize [covpipe's flags]")
	}
	var rows bytes.Buffer
	if err := assignments[os.Args[1]](&rows, os.Args[2:]); err != nil {
		log.Fatal(err)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\n", &rows)
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

// results is the part of results.json that the tables show.
type results struct {
	Criterion     string
	Full, Reduced struct {
		Tests, Covered int
		Lines          share
		Branches       share `json:"branches_without_throws"`
	}
	Selected   []struct{ Number int }
	Optimal    bool
	Unmeasured []struct{}
	Mutants    struct{ Total, Full int }
	Faults     struct {
		Total, Full, Reduced int
		APFD                 float64
	}
}

type share struct{ Covered, Total int }

func (s share) String() string {
	if s.Total == 0 {
		return "none"
	}
	return fmt.Sprintf("%d/%d (%.1f%%)", s.Covered, s.Total, 100*float64(s.Covered)/float64(s.Total))
}

// reduce allows the best pick as many tests as the pipeline's greedy one has.
func reduce(table io.Writer, flags []string) error {
	pipeline, err := readResults("out")
	if err != nil {
		return err
	}
	fmt.Fprintf(table, "Pick\tTests\tCoverage kept (%s)\tProven best\tTest numbers\n", pipeline.Criterion)
	for _, algorithm := range []string{"greedy", "optimal"} {
		printed, err := covpipe(flags, "reduce", "out/new.txt", "--json",
			"-k", strconv.Itoa(pipeline.Reduced.Tests), "--algorithm", algorithm)
		if err != nil {
			return err
		}
		var r results
		if err := json.Unmarshal(printed, &r); err != nil {
			return err
		}
		proven := "no"
		if r.Optimal {
			proven = "yes"
		}
		var numbers []string
		for _, test := range r.Selected {
			numbers = append(numbers, fmt.Sprint(test.Number))
		}
		fmt.Fprintf(table, "%s\t%d\t%v\t%s\t%s\n",
			algorithm, r.Reduced.Tests, share{r.Reduced.Covered, r.Full.Covered}, proven, strings.Join(numbers, " "))
	}
	return nil
}

func generators(table io.Writer, flags []string) error {
	const file = "examples/generators/pipeline.yaml"
	fmt.Fprintln(table, "Scheme\tTests\tUnmeasured\tLines\tBranches (no throws)\tMutants killed\tReport")
	addRow := func(scheme string, r results, page string) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%v\t%v\t%v\t%s\n",
			scheme, r.Full.Tests, len(r.Unmeasured), r.Full.Lines, r.Full.Branches, share{r.Mutants.Full, r.Mutants.Total}, page)
	}
	for _, scheme := range []string{"uniform", "split-433", "boundary", "mixed"} {
		r, page, err := run(file, scheme, flags, "--set", "generate-inputs.rng="+scheme)
		// These flags have just worked under uniform, so a refusal is the scheme's own.
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitWrongCall && scheme == "split-433" {
			fmt.Fprintf(table, "%s\t-\t-\t-\t-\t-\tleft out: it makes only 32-bit ints\n", scheme)
			if err := withdraw(file, scheme, flags); err != nil {
				return err
			}
			continue
		}
		if err != nil {
			return err
		}
		addRow(scheme, r, page)
	}
	for _, row := range []string{"grow-inputs", "grow-mutants"} {
		mutants := fmt.Sprint("grow-inputs.mutants=", row == "grow-mutants")
		r, page, err := run("examples/generators/grow.yaml", row, forGrowInputs(flags), "--set", mutants)
		if err != nil {
			return err
		}
		addRow(row, r, page)
	}
	return nil
}

// forGrowInputs passes the settings of generate-inputs on to grow-inputs, without the two that it does not have.
func forGrowInputs(flags []string) (passed []string) {
	for _, word := range flags {
		if strings.HasPrefix(word, "generate-inputs.constants=") || strings.HasPrefix(word, "generate-inputs.rng=") {
			passed = passed[:len(passed)-1] // its --set
			continue
		}
		passed = append(passed, strings.Replace(word, "generate-inputs.", "grow-inputs.", 1))
	}
	return passed
}

func prioritize(table io.Writer, flags []string) error {
	const file = "examples/prioritize/pipeline.yaml"
	if _, err := covpipe(flags, "run", file, "--until", "detect-faults"); err != nil {
		return err
	}
	fmt.Fprintln(table, "Coverage\tOrder\tTests\tFaults found\tAPFD\tReport")
	var last results
	for _, criterion := range []string{"line", "branch"} {
		for _, method := range []string{"random", "total", "additional"} {
			r, page, err := run(file, criterion+"-"+method, flags,
				"--from", "matrix", "--set", "matrix.criterion="+criterion, "--set", "prioritize.method="+method)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "%s\t%s\t%d\t%d/%d\t%.3f\t%s\n",
				criterion, method, r.Reduced.Tests, r.Faults.Reduced, r.Faults.Total, r.Faults.APFD, page)
			last = r
		}
	}
	fmt.Fprintf(table, "\nAll %d tests together find %d of the %d faults.\n", last.Full.Tests, last.Faults.Full, last.Faults.Total)
	return nil
}

// run publishes one row's reports in a folder of their own.
func run(file, row string, flags []string, words ...string) (r results, page string, err error) {
	output := outputOf(file, row)
	if _, err := covpipe(flags, slices.Concat([]string{"run", file, "--quiet", "--output", output}, words)...); err != nil {
		return r, "", err
	}
	r, err = readResults(output)
	return r, filepath.Join(output, "report.html"), err
}

// withdraw has covpipe remove the reports that an earlier run left for a row.
func withdraw(file, row string, flags []string) error {
	_, err := covpipe(flags, "run", file, "--quiet", "--output", outputOf(file, row), "--only", "clean", "--set", "clean.all=true")
	return err
}

func outputOf(file, row string) string { return filepath.Join(filepath.Dir(file), "out", row) }

func readResults(output string) (r results, err error) {
	data, err := os.ReadFile(filepath.Join(output, "results.json"))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func covpipe(flags []string, words ...string) ([]byte, error) {
	// A row's own settings come last, and so overrule the user's.
	cmd := exec.Command("bin/covpipe", slices.Concat(words[:1], flags, words[1:])...)
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%scovpipe %s: %w", printed, strings.Join(words, " "), err)
	}
	return printed, nil
}
