package process

import (
	"cmp"
	"debug/elf"
	"os"
	"regexp"
	"slices"

	"golang.org/x/sys/unix"
)

// widenPipe lets a server hand over large files without waiting for the reader.
func widenPipe(pipe *os.File) {
	// A refusal, past the user's quota, only costs time.
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 1<<19)
}

var sanitizerSymbol = regexp.MustCompile(`^__((?:a|t|m|l|hwa)san)_init|^__(ubsan)_handle_`)

// Inspect reads how a program is linked.
func Inspect(program string) (b Binary, err error) {
	file, err := os.Open(program)
	if err != nil {
		return b, err
	}
	defer file.Close()
	binary, _ := elf.NewFile(file) // The system runs anything else through an interpreter.
	if binary == nil {
		return Binary{Script: true}, nil
	}
	if !slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return Binary{Static: true}, nil
	}
	symbols, err := binary.DynamicSymbols()
	for _, symbol := range symbols {
		// The runtimes of the others hold UndefinedBehaviorSanitizer's too.
		if match := sanitizerSymbol.FindStringSubmatch(symbol.Name); match != nil {
			b.Sanitizer = cmp.Or(match[1], b.Sanitizer, match[2])
		}
	}
	return b, err
}
