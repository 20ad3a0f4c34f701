// Package console shows logs, progress and errors on standard error.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/term"

	"covpipe/internal/text"
)

// Options say how much to show, and how.
type Options struct {
	Quiet, Verbose, JSON bool
}

// Console is standard error, shared by the log and one meter.
type Console struct {
	Log zerolog.Logger

	options Options
	// animated is set where a person is watching.
	animated bool

	mu  sync.Mutex
	out *os.File
	// drawn says that the current line holds a meter.
	drawn bool
}

// New writes to out.
func New(out *os.File, options Options) *Console {
	terminal := term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	c := &Console{options: options, out: out, animated: terminal && !options.Quiet && !options.JSON}
	c.Log = zerolog.New(logWriter{c}).With().Timestamp().Logger()
	if !options.JSON {
		c.Log = zerolog.New(readable(logWriter{c}, terminal && os.Getenv("NO_COLOR") == ""))
	}
	level := zerolog.InfoLevel
	if options.Quiet {
		level = zerolog.WarnLevel
	} else if options.Verbose {
		level = zerolog.DebugLevel
	}
	c.Log = c.Log.Level(level)
	return c
}

// Fail shows the error that ends the program. For people it is not a log line,
// so that a position in a file stays at the start, where editors look for it.
func (c *Console) Fail(err error) {
	if c.options.JSON {
		c.Log.Error().Msg(err.Error())
		return
	}
	fmt.Fprintln(logWriter{c}, printableLines(strings.TrimRight(err.Error(), "\n")))
}

// Print writes lines to another stream, such as standard output, that may share the terminal with the meter.
func (c *Console) Print(w io.Writer, lines string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	fmt.Fprintln(w, printableLines(lines))
}

// printableLines keeps a message's layout, and nothing else that steers a terminal.
func printableLines(message string) string {
	lines := strings.Split(strings.ReplaceAll(message, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = text.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// logWriter takes the meter off the line before it writes.
type logWriter struct{ *Console }

func (w logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.erase()
	return w.out.Write(p)
}

func (c *Console) erase() {
	if c.drawn {
		fmt.Fprint(c.out, "\r\x1b[K")
		c.drawn = false
	}
}

// readable lays out an event as its stage, its message and any other fields.
func readable(out logWriter, colour bool) zerolog.ConsoleWriter {
	return zerolog.ConsoleWriter{
		Out: out, NoColor: !colour,
		PartsOrder:    []string{zerolog.LevelFieldName, zerolog.MessageFieldName},
		FieldsExclude: []string{"stage", "took"},
		FormatPrepare: func(event map[string]any) error {
			message := printableLines(fmt.Sprint(event[zerolog.MessageFieldName]))
			if took, err := time.ParseDuration(fmt.Sprint(event["took"], "ms")); err == nil && message != "fresh" {
				message += fmt.Sprintf(" in %.2fs", took.Seconds())
			}
			if stage, ok := event["stage"]; ok {
				message = fmt.Sprintf("%-15s %s", stage, message)
			}
			event[zerolog.MessageFieldName] = message
			return nil
		},
	}
}
