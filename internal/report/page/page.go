// Package page lays a report out as one HTML file that needs nothing else.
// All but the source viewer can be read without scripts.
package page

import (
	"bytes"
	"embed"
	"fmt"
	"html"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"covpipe/internal/report/doc"
	"covpipe/internal/text"
)

// maxBytes leaves room for the scripts within 10 MB.
const maxBytes = 9_500_000

//go:embed assets
var assets embed.FS

// Page holds the report's five parts in order. Its strings are printable and of bounded length.
type Page struct {
	Title, Headline, Footnote string
	// Noun and Nouns are what a goal is called, and NameTitle what a test's name is.
	Noun, Nouns, NameTitle string

	Tiles    []Tile
	Measures []Measure
	Verdicts []doc.Verdict
	Notices  []doc.Section

	// Curve is nil if the verification failed.
	Curve *Curve

	Chosen        []Test
	ChosenLeftOut int

	Source     Source
	SourceNote string
	Gaps       []doc.Section

	Heat           HeatMap
	Trouble, Setup []doc.Section

	// Quoted holds the users' texts that a sentence may quote, such as the names of tests.
	Quoted []string
}

// Tile is a figure to be read first.
type Tile struct {
	Label, Value, Note string
}

// Measure compares the two suites in one respect.
type Measure struct {
	Label         string
	Full, Reduced Bar
}

// Bar is a share from 0 to 1, with its figures spelled out.
type Bar struct {
	Percent, Counts string
	Share           float64
}

// Test is a chosen test with the reasons for keeping it.
type Test struct {
	Number        int
	Input, Source string
	Gain, Covers  int
	// Sole are the first of the SoleCount goals that no other chosen test covers.
	Sole      []Goal
	SoleCount int
	// Traced says that the source viewer knows the test's lines.
	Traced bool
	// Trouble is what is wrong with the test, as in "it fails". Held says that the pick holds it for that reason.
	Trouble string
	Held    bool
}

// Goal is something to cover. Where is a doc.Place, or empty for a fault.
type Goal struct {
	Where, What string
	// Branch is the index in the coverage table of the branch that the goal belongs to, if there is one.
	Branch *uint32
}

// placeIn is the goal that a row of a table leads to.
func placeIn(table doc.Table, row int, where string) Goal {
	if row < len(table.Branches) {
		return Goal{Where: where, Branch: table.Branches[row]}
	}
	return Goal{Where: where}
}

// FirstSole are the goals that show before the rest are unfolded.
func (t Test) FirstSole() []Goal {
	const most = 4
	if len(t.Sole) > most {
		return t.Sole[:most-1]
	}
	return t.Sole
}

// Write writes the page. The source gets whatever room the other parts leave.
func (p Page) Write(w io.Writer) error {
	templates, err := template.New("").Funcs(template.FuncMap{
		"comma":   func(n int) string { return humanize.Comma(int64(n)) },
		"count":   text.Count,
		"minus":   func(a, b int) int { return a - b },
		"percent": percent,
		"placeIn": placeIn,
		"prose":   p.prose,
		"style":   asset[template.CSS],
		"script":  asset[template.JS],
	}).ParseFS(assets, "assets/*.html")
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := templates.ExecuteTemplate(&out, "page.html", p); err != nil {
		return err
	}
	source, err := p.Source.encode(maxBytes - out.Len())
	if err != nil {
		return err
	}
	// The encoder has escaped every "<", so nothing in the source can end its element.
	if err := templates.ExecuteTemplate(&out, "scripts.html", template.JS(source)); err != nil {
		return err
	}
	_, err = out.WriteTo(w)
	return err
}

var backticked = regexp.MustCompile("\\B`[^` ]([^`]*[^` ])?`\\B")

// prose shows as code what a sentence has in backticks, unless those are a user's own.
func (p Page) prose(sentence string) template.HTML {
	return template.HTML(backticked.ReplaceAllStringFunc(html.EscapeString(sentence), func(code string) string {
		if slices.ContainsFunc(p.Quoted, func(quoted string) bool { return strings.Contains(quoted, html.UnescapeString(code)) }) {
			return code
		}
		return "<code>" + strings.Trim(code, "`") + "</code>"
	}))
}

func asset[T ~string](name string) (T, error) {
	content, err := assets.ReadFile("assets/" + name)
	return T(content), err
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
