// Package spec says what a pipeline file asks for. Package schema reads it, and the engine runs it.
package spec

import (
	"reflect"
	"strings"

	"covpipe/stage"
)

// Step is a stage with its options.
type Step struct {
	Stage   *stage.Stage
	Options stage.Options
}

// Bind returns what the step reads and makes, and its work.
func (s Step) Bind() (*stage.Ports, stage.Work) {
	ports := &stage.Ports{}
	return ports, s.Options.Bind(ports)
}

// Pipeline is a checked pipeline file. Its paths are absolute.
type Pipeline struct {
	File string
	// Root is the file's folder, with symbolic links resolved.
	Root    string
	Name    string
	Workdir string
	Output  string
	Sandbox Sandbox
	Steps   []Step
}

// Sandbox says where the processes of a pipeline may really write.
type Sandbox struct {
	Off      bool
	Writable []string
}

// OptionName is what a pipeline file calls a field of a stage's options.
func OptionName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
