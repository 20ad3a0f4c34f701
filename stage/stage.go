// Package stage is the contract between a stage and the engine, for covpipe's own stages and for those
// of other modules. To add one, pass it to Main of package cli, as examples/own-stage does.
package stage

// Stage is one kind of step. Help, the JSON Schema and the stage reference all derive from it.
type Stage struct {
	Name string
	// Version rises when the same options and inputs would give another result.
	Version int
	// Summary is one line; Details is Markdown.
	Summary, Details string
	// Defaults returns a pointer to a new options struct.
	Defaults func() Options
}

// Options is a pointer to a struct whose fields carry these tags:
//
//	json         the option's name
//	doc          its description
//	validate     its rules, for go-playground/validator
//	shorthand    "true" if a lone scalar may stand for the struct with just this field
//	fingerprint  "-" if the option cannot change the result
//	setting      "-" if it only chooses what the stage publishes, so that reports do not list it
type Options interface {
	// Bind declares what the stage reads and makes, and returns its work. It touches no file.
	Bind(*Ports) Work
}

// Checker is implemented by options with rules that tags cannot state.
type Checker interface {
	Check() []Problem
}

// Chooser is implemented by the type of an option whose words are listed
// elsewhere. It stands for a `oneof` rule.
type Chooser interface {
	Choices() []string
}

// Problem is a mistake in a step's options.
type Problem struct {
	// Option is a path such as "values[1].min", or empty for the step as a whole.
	Option string
	// Message names the cause and the mend.
	Message string
}
