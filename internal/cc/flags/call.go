package flags

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/pathname"
)

// Call is a whole command line, as a project's build gives it to a compiler.
type Call struct {
	Options List
	// Sources are the operands that get compiled.
	Sources []Source
	// HasInput is false for a call that only asks something, such as --version.
	HasInput bool
	// Fuzzer is set if the call asked for libFuzzer, which Options leave out.
	Fuzzer bool
	// Output is the value of -o, if there is one.
	Output string
}

// Source is a file that a call compiles.
type Source struct {
	Path     string
	Language Language
	// Stated is the value of the -x before it, if there is one.
	Stated string
	// Index is its place among the call's options.
	Index int
}

// ParseCall reads the arguments of a compiler, and the response files among them.
func ParseCall(args []string) Call {
	given := Parse(Expand("", args)...)
	call := Call{Options: given.Measurable(), Fuzzer: !slices.Equal(given.Words(), given.withoutFuzzer().Words())}
	stated := ""
	for i, o := range call.Options {
		if value, ok := o.Value("-o"); ok {
			call.Output = value
		} else if value, ok := o.Value("-x"); ok {
			stated = strings.TrimPrefix(value, "none")
		} else if o[0] == "-" || o.Is("-l") {
			call.HasInput = true
		} else if !o.Is("-") {
			call.HasInput = true
			language := cmp.Or(Language(stated), LanguageOf(o[0]))
			if strings.HasSuffix(stated, "-header") {
				language = Header
			}
			if language != Unknown && language != LinkerInput {
				call.Sources = append(call.Sources, Source{o[0], language, stated, i})
			}
		}
	}
	return call
}

// Links reports whether the call ends in a link. A call with only headers precompiles them,
// but a Makefile's $^ often puts headers among the inputs of a link.
func (c Call) Links() bool {
	headers := slices.DeleteFunc(slices.Clone(c.Sources), func(s Source) bool { return s.Language != Header })
	operands := c.Options.Without("-")
	return !c.Options.Has("-c", "-S") && (len(headers) == 0 || len(operands) > len(headers))
}

var (
	responseWord  = regexp.MustCompile(`(?s)(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|[^\s'"\\])+`)
	responseQuote = regexp.MustCompile(`(?s)"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|(\\.)`)
	backslash     = regexp.MustCompile(`(?s)\\(.)`)
)

// Expand replaces each @FILE by the words in that file. A relative name starts at dir.
func Expand(dir string, args []string) []string { return expand(dir, args, 0) }

// expand limits the depth, since a file may name itself.
func expand(dir string, args []string, depth int) []string {
	var words []string
	for _, arg := range args {
		name, isFile := strings.CutPrefix(arg, "@")
		if !isFile || depth > 8 {
			words = append(words, arg)
			continue
		}
		content, err := os.ReadFile(pathname.Abs(dir, name))
		if err != nil {
			// A compiler too takes the word as it stands.
			words = append(words, arg)
			continue
		}
		var inner []string
		for _, word := range responseWord.FindAllString(string(content), -1) {
			inner = append(inner, backslash.ReplaceAllString(responseQuote.ReplaceAllString(word, "$1$2$3"), "$1"))
		}
		words = append(words, expand(dir, inner, depth+1)...)
	}
	return words
}
