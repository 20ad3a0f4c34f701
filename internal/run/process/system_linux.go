package process

import (
	"debug/elf"
	"errors"
	"os"
	"regexp"
	"slices"

	"golang.org/x/sys/unix"
)

const memoryFolder = "/dev/shm"

// widenPipe lets a server hand over large files without waiting for the reader.
func widenPipe(pipe *os.File) {
	// A refusal, past the user's quota, only costs time.
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 1<<19)
}

// Preloadable says why a library cannot be preloaded into a program, if it cannot.
func Preloadable(program string) error {
	file, err := os.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	binary, err := elf.NewFile(file)
	if err != nil {
		return errors.New("it is a script, not a binary")
	}
	if !slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return errors.New("it is a static binary")
	}
	symbols, err := binary.DynamicSymbols()
	if err != nil {
		return err
	}
	sanitizer := regexp.MustCompile(`^__(a|t|m|l|hwa)san_init`)
	if slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return sanitizer.MatchString(s.Name) }) {
		return errors.New("it is built with a sanitizer")
	}
	return nil
}
