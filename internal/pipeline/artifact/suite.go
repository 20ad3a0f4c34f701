package artifact

import (
	"iter"
	"slices"
	"strconv"
	"time"

	"covpipe/internal/suite"
	"covpipe/stage"
)

// Suite is the list of tests.
var Suite = stage.Kind[suite.Suite]{Name: "suite", Write: writeSuite, Read: readSuite}

type suiteHead struct {
	Form      suite.Form `cbor:"Form"`
	Len       int        `cbor:"Len"`
	Adjusted  bool       `cbor:"Adjusted,omitempty"`
	GrownFrom int        `cbor:"GrownFrom,omitempty"`
}

// storedTest numbers its keys, since there may be millions.
type storedTest struct {
	Name       string      `cbor:"1,keyasint,omitempty"`
	Source     string      `cbor:"2,keyasint,omitempty"`
	Size       int64       `cbor:"3,keyasint,omitempty"`
	Args       []string    `cbor:"4,keyasint,omitempty"`
	Stdin      string      `cbor:"5,keyasint,omitempty"`
	StdinFile  string      `cbor:"6,keyasint,omitempty"`
	File       string      `cbor:"7,keyasint,omitempty"`
	FileDigest string      `cbor:"8,keyasint,omitempty"`
	Binary     int         `cbor:"9,keyasint,omitempty"`
	Case       *storedCase `cbor:"10,keyasint,omitempty"`
	Content    string      `cbor:"11,keyasint,omitempty"`
	Part       *storedPart `cbor:"12,keyasint,omitempty"`
	Unsplit    string      `cbor:"13,keyasint,omitempty"`
}

// storedCase holds what only a runner's tests have.
type storedCase struct {
	storedCommand
	Selector string            `cbor:"Selector,omitempty"`
	Setup    []storedCommand   `cbor:"Setup"`
	Cleanup  []storedCommand   `cbor:"Cleanup"`
	Needs    []storedReference `cbor:"Needs,omitempty"`
	Locks    []string          `cbor:"Locks"`
	Serial   bool              `cbor:"Serial"`

	// The first release wrote these in place of Selector, SkipStatus and AnyStatus.
	OneSkipStatus int  `cbor:"SkipStatus,omitempty"`
	Number        int  `cbor:"Number,omitempty"`
	ByOutput      bool `cbor:"ByOutput,omitempty"`
}

type storedReference struct {
	Name     string `cbor:"Name"`
	Selector string `cbor:"Selector"`
}

type storedCommand struct {
	Argv       []string      `cbor:"Argv"`
	Dir        string        `cbor:"Dir"`
	Env        []string      `cbor:"Env"`
	Timeout    time.Duration `cbor:"Timeout"`
	WillFail   bool          `cbor:"WillFail"`
	SkipStatus []int         `cbor:"SkipStatuses,omitempty"`
	Pass       []string      `cbor:"Pass,omitempty"`
	Fail       []string      `cbor:"Fail,omitempty"`
	Skip       []string      `cbor:"Skip,omitempty"`
	TAP        bool          `cbor:"TAP,omitempty"`
	Meson      int           `cbor:"Meson,omitempty"`
	AnyStatus  bool          `cbor:"AnyStatus"`
}

var (
	suiteHeads = Format[suiteHead]{Name: "suite", Version: 1}
	suiteTests = series[suite.Test, storedTest]{
		format: Format[storedTest]{Name: "suite", Version: 1},
		pack:   packTest,
	}
)

// writeSuite counts the tests itself, so a stage need not know s.Len.
func writeSuite(dir string, s suite.Suite) error {
	count, err := suiteTests.write(dir, s.Tests)
	if err != nil {
		return err
	}
	return suiteHeads.writeHead(dir, suiteHead{Form: s.Form, Len: count, Adjusted: s.Adjusted, GrownFrom: s.GrownFrom})
}

func readSuite(dir string) (suite.Suite, error) {
	head, err := suiteHeads.readHead(dir)
	skim := func(skip func(int) bool) iter.Seq2[suite.Test, error] {
		return suiteTests.skim(dir, head.Len, unpackTest, skip)
	}
	return suite.Suite{Form: head.Form, Len: head.Len, Adjusted: head.Adjusted, GrownFrom: head.GrownFrom, Tests: skim(nil), Skim: skim}, err
}

func packTest(t suite.Test) storedTest {
	stored := storedTest{
		Name: t.Name, Source: t.Source, Size: t.Size, Args: slices.Clone(t.Args), Stdin: t.Stdin, StdinFile: t.StdinFile,
		File: t.File, FileDigest: t.FileDigest, Content: t.Content, Binary: t.Binary, Part: packPart(t.Case), Unsplit: t.Unsplit,
	}
	if t.Program != "" || t.Selector != "" {
		stored.Args = nil
		stored.Case = &storedCase{
			storedCommand: packCommand(t.Command), Setup: each(t.Setup, packCommand), Cleanup: each(t.Cleanup, packCommand),
			Selector: t.Selector, Locks: t.Locks, Serial: t.Serial,
			Needs: each(t.Needs, func(r suite.Reference) storedReference { return storedReference(r) }),
		}
	}
	return stored
}

func packCommand(c suite.Command) storedCommand {
	return storedCommand{
		Argv: c.Argv(), Dir: c.Dir, Env: c.Env, Timeout: c.Timeout,
		WillFail: c.Expect.WillFail, SkipStatus: c.Expect.SkipStatus, AnyStatus: c.Expect.AnyStatus,
		Pass: c.Expect.Pass, Fail: c.Expect.Fail, Skip: c.Expect.Skip, TAP: c.Expect.TAP, Meson: c.Expect.Meson,
	}
}

func unpackTest(t storedTest) (suite.Test, error) {
	test := suite.Test{
		Name: t.Name, Source: t.Source, Size: t.Size, Command: suite.Command{Args: t.Args}, Stdin: t.Stdin, StdinFile: t.StdinFile,
		File: t.File, FileDigest: t.FileDigest, Content: t.Content, Binary: t.Binary, Case: unpackPart(t.Part), Unsplit: t.Unsplit,
	}
	if t.Case != nil {
		c := *t.Case
		c.AnyStatus = c.AnyStatus || c.ByOutput
		if c.OneSkipStatus != 0 {
			c.SkipStatus = []int{c.OneSkipStatus}
		}
		if c.Number > 0 {
			c.Selector = strconv.Itoa(c.Number)
		}
		test.Command, test.Setup, test.Cleanup = unpackCommand(c.storedCommand), each(c.Setup, unpackCommand), each(c.Cleanup, unpackCommand)
		test.Selector, test.Locks, test.Serial = c.Selector, c.Locks, c.Serial
		test.Needs = each(c.Needs, func(r storedReference) suite.Reference { return suite.Reference(r) })
	}
	return test, nil
}

func unpackCommand(c storedCommand) suite.Command {
	command := suite.Command{
		Dir: c.Dir, Env: c.Env, Timeout: c.Timeout,
		Expect: suite.Expect{
			WillFail: c.WillFail, SkipStatus: c.SkipStatus, AnyStatus: c.AnyStatus, Pass: c.Pass, Fail: c.Fail, Skip: c.Skip, TAP: c.TAP,
			Meson: c.Meson,
		},
	}
	if len(c.Argv) > 0 {
		command.Program, command.Args = c.Argv[0], c.Argv[1:]
	}
	return command
}
