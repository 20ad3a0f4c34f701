package suite

import (
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// The names under which a pick is published.
const (
	ReducedList   = "reduced.txt"
	ReducedFolder = "reduced"
	// CrashesFolder gets the files of a corpus on which the program crashes.
	CrashesFolder = "crashes"
)

// Sink publishes one file, by its path within the output folder.
type Sink func(name string, content io.Reader) error

// WriteReduced publishes the chosen tests in the form that they came in: their
// lines or records, or a corpus's files together with a list of their names.
func WriteReduced(root string, form Form, chosen []Test, publish Sink) error {
	if form == Records {
		file := JoinRecords(chosen)
		if len(chosen) > 0 && chosen[0].Case.Record.Marked {
			file = byteOrderMark + file
		}
		return publish(ReducedList, strings.NewReader(file))
	}
	if form == Files {
		if err := writeCorpus(root, chosen, publish); err != nil {
			return err
		}
	}
	var list strings.Builder
	for _, test := range chosen {
		line := test.Name
		if form == Files {
			line = text.NameLine(line)
		} else if strings.HasSuffix(line, "\r") {
			line += "\r" // or the test's own CR would read back as part of the line's end
		}
		list.WriteString(line + "\n")
	}
	return publish(ReducedList, strings.NewReader(list.String()))
}

// writeCorpus publishes nothing unless every file is still the one that was measured.
func writeCorpus(root string, chosen []Test, publish Sink) error {
	const mend = "run the whole pipeline again"
	for _, test := range chosen {
		digest, err := pathname.Digest(pathname.Abs(root, test.File))
		if err != nil {
			return fmt.Errorf("a chosen test is gone (%w); %s", err, mend)
		}
		if digest != test.FileDigest {
			return fmt.Errorf("%s has changed since it was loaded; %s", text.Printable(test.File), mend)
		}
	}
	for _, test := range chosen {
		file, err := os.Open(pathname.Abs(root, test.File))
		if err != nil {
			return err
		}
		err = publish(path.Join(ReducedFolder, test.Name), file)
		file.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// HoldsCrashes reports whether a published file, by its name, holds inputs that crash the program.
func HoldsCrashes(name string) bool {
	return strings.HasPrefix(name, CrashesFolder+"/") || name == "crashing-inputs.txt" || name == "crashes.txt"
}
