package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"covpipe/internal/pipeline/engine"
	"covpipe/internal/text"
	"covpipe/stage"
)

// questionFlags are shared by the commands that answer from stored results.
type questionFlags struct {
	pipelineFlags
	file string
	json bool
}

func (f *questionFlags) register(cmd *cobra.Command) {
	f.registerOverrides(cmd)
	cmd.Flags().StringVar(&f.file, "pipeline", defaultFile, "the pipeline `FILE`")
	cmd.Flags().BoolVar(&f.json, "json", false, "answer in JSON")
	cobra.CheckErr(cmd.MarkFlagFilename("pipeline", "yaml", "yml"))
}

// args names the pipeline file as `covpipe run` takes it.
func (f *questionFlags) args() []string {
	if f.file == defaultFile {
		return nil
	}
	return []string{f.file}
}

func (f *questionFlags) open(known []*stage.Stage) (*results, error) {
	pipeline, err := f.load([]string{f.file}, known)
	if err != nil {
		return nil, err
	}
	return &results{Stored: engine.OpenStored(pipeline)}, nil
}

// results keeps the first error in reading several artifacts.
type results struct {
	*engine.Stored
	err error
}

func needed[T any](r *results, kind stage.Kind[T]) (value T) {
	if r.err == nil {
		value, r.err = engine.Read(r.Stored, kind)
	}
	return value
}

// optional reports false for an artifact that is not stored, or that is older than those above it.
func optional[T any](r *results, kind stage.Kind[T]) (T, bool) {
	value, err := engine.Read(r.Stored, kind)
	return value, err == nil
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return failed(encoder.Encode(value))
}

// writeNames writes one name a line. A name keeps its bytes, for the program
// that reads it, unless it would break its line or steer a terminal.
func writeNames[T any](w io.Writer, tests []T, name func(T) string) error {
	buffered, spell := bufio.NewWriter(w), text.NameLine
	if isTerminal(w) {
		spell = text.Printable
	}
	for _, test := range tests {
		fmt.Fprintln(buffered, spell(name(test))) // Flush reports a failed write.
	}
	return failed(buffered.Flush())
}
