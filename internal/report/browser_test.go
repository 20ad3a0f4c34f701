package report

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"covpipe/internal/mutant"
	"covpipe/internal/testenv"
)

// tab is a headless browser, which fails its test if a page complains or asks for anything but itself.
type tab struct {
	*testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	var mu sync.Mutex
	var complaints []string
	requests := 0
	check(t, chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			requests++
			if !strings.HasSuffix(e.Request.URL, "/report.html") {
				complaints = append(complaints, "loads "+e.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, e.ExceptionDetails.Exception.Description)
		case *cdplog.EventEntryAdded:
			complaints = append(complaints, e.Entry.Text)
		}
	}))
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if requests == 0 {
			t.Error("no request was seen, not even for the page")
		}
		for _, complaint := range complaints {
			t.Error(complaint)
		}
	})
	return ctx
}

func (b tab) open(in Input, width int64) {
	page := written(b, build(b, in).HTML)
	if len(page) >= 10_000_000 {
		b.Errorf("the page has %d bytes", len(page))
	}
	path := filepath.Join(b.TempDir(), "report.html")
	testenv.Write(b, path, page)
	b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate("file://"+path))
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	check(b, chromedp.Do(b.ctx, steps...))
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b tab) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	check(b, err)
	return value
}

// goBack goes one step back within the page, and waits until it has been drawn.
func (b tab) goBack() {
	b.Helper()
	b.eval(`addEventListener("popstate", () => setTimeout(() => requestAnimationFrame(() => (document.body.id = "back")))), history.back()`)
	b.do(chromedp.WaitReady(chromedp.CSS("#back")))
}

func (b tab) want(expression, value string) {
	b.Helper()
	if got := b.eval(expression); got != value {
		b.Errorf("%s is %q, want %q", expression, got, value)
	}
}

func (b tab) reads(selector string, phrases ...string) {
	b.Helper()
	wantPhrases(b, b.eval("document.querySelector('"+selector+"').innerText"), phrases...)
}

func all(selector, property string) string {
	return "[...document.querySelectorAll('" + selector + "')].map(e => e." + property + ")"
}

func TestPage(t *testing.T) {
	ctx := openBrowser(t)
	for name, test := range map[string]func(tab){
		"parts": testParts, "viewer": testViewer, "narrow and dark": testNarrowAndDark, "sources": testOddSources, "large": testLargePage,
		"crowded line": testCrowdedLine, "links": testLinks, "back": testBack, "touch": testTouch,
		"mutants": testSurvivors,
	} {
		t.Run(name, func(t *testing.T) { test(tab{t, ctx}) })
	}
}

func testParts(b tab) {
	in := troubled(b)
	in.Warnings = []string{"narrow `values`, or <b>"}
	b.open(in, 1280)
	b.want(all(".verdicts code", "textContent")+`.filter((code) => ["values", "a"].includes(code))`, "values")
	b.want(all("section", "id"), "result,choosing,tests,source,run")
	b.want(all("#injected, img", "id")+".length", "0")
	b.reads("#result", "Verification failed", "No proof", "1 fault lost")
	b.reads("#tests", `</script><b id=injected>`, "p.cpp:5 branch 0 in main")
	b.reads("#listing", `puts("</script><img src=x.png>");`)
	b.reads("#run", "Unmeasured tests: SIGFPE (2)", "g++ 12", "load-tests lines: </script>")
	b.want(all(".comment", "textContent"), "/* a comment,   of two lines */")

	b.want(`document.querySelector(document.querySelector(".verdicts a").hash + " .command").checkVisibility()`, "true")
	b.reads("#choosing", "There is no chart")

	b.open(small(b), 1280)
	b.reads("#curve-reading", "1 test: the greedy pick keeps 3 of 4 branches (75.00%). No pick keeps more. Random picks average 1.6")
	b.do(chromedp.Focus(chromedp.CSS("#curve-slider")), chromedp.KeyEvent(kb.ArrowRight))
	b.reads("#curve-reading", "2 tests: the greedy pick keeps 4 of 4 branches")
	b.do(chromedp.KeyEvent(kb.Home))
	b.reads("#curve-reading", "0 tests: the greedy pick keeps 0 of 4 branches (0.00%). No pick keeps more. Random picks average 0.")
}

func testViewer(b tab) {
	b.open(small(b), 1280)
	b.want(all("#listing .mark", "className"), "mark kept,mark lost,mark kept,mark never,mark kept,mark never")
	b.click("#throws")
	b.want(all("#listing .throw", "title"), "Throw branch 1 on line 5: never taken")
	b.click("#listing .mark.lost")
	b.reads("#detail", "Lost by the reduction", "sign<int>", "1 test in the full suite", "Test 2 -4 2")
	b.do(chromedp.KeyEvent(kb.ArrowDown))
	b.reads("#detail", "Kept", "Branch 0 on line 5", "1 test in the reduced suite", "3 tests in the full suite")
	b.click("#next-never")
	b.reads("#detail", "Never taken", "Branch 2 on line 5")
	b.click("#tests [data-trace]")
	b.want(all(".row.lit", "dataset.line"), "2,3,5,6")
	b.want(all("#listing .mark.lit", "dataset.branch"), "0,2,4")
	b.click("#tests a.place")
	b.want(all(".row.current", "dataset.line"), "2")
	b.reads("#viewer .legend", "Kept 3", "Lost by the reduction 1", "Never taken 2", "throw branches 1")
}

func testLinks(b tab) {
	b.open(small(b), 1280)
	b.click("#tests [data-trace]")
	b.want(all("#listing .mark.sole", "dataset.branch"), "0,2,4")
	b.reads("#detail", "No chosen test but test 1 takes it")
	b.click("#next-sole")
	b.want(all("#listing [aria-current]", "dataset.branch"), "2")

	b.eval(all("details", "open = true"))
	links := map[string]string{"#tests li:last-child a.place": "4", "#source a.place": "1", "#source a[data-branch='5']": "5"}
	for selector, branch := range links {
		b.click(selector)
		b.want("document.activeElement.matches('.mark[aria-current]') && document.activeElement.dataset.branch", branch)
	}

	b.eval(`document.querySelector("#tests a.place").scrollIntoView({block: "center"})`)
	before := b.eval("scrollY")
	b.eval(`document.querySelector("#tests a.place").click()`)
	b.want("scrollY > "+before, "true")
	b.goBack()
	b.want("scrollY", before)
}

func testSurvivors(b tab) {
	in := small(b)
	source := strings.Replace(smallSource, "x < 0 ?", "/* é😀 */ x < 0 || x < 0 ?", 1)
	in.Coverage.Table.Files[0].Text = []byte(source)
	edit := func(after, original, replacement string, status mutant.Status, killers ...int) mutant.Mutant {
		offset := strings.Index(source, after+original) + len(after)
		at := mutant.Position{
			Offset: offset, Line: 1 + strings.Count(source[:offset], "\n"), Column: offset - strings.LastIndex(source[:offset], "\n"),
		}
		return mutant.Mutant{Path: "p.cpp", Start: at, Original: original, Replacement: replacement, Status: status, KilledBy: killers}
	}
	const long = "if (sign(read()) > 0)\n    puts("
	in.Mutants = &mutant.Result{Sources: map[string][]byte{"p.cpp": []byte(source)}, Mutants: []mutant.Mutant{
		edit("", "x < 0", "x <= 0", mutant.Survived), edit("", "x < 0", "x > 0", mutant.Killed, 0), edit("|| x < ", "0", "1", mutant.Survived),
		edit("", long, strings.Replace(long, "puts", "<img>", 1), mutant.Killed, 1), edit("", "never();", "", mutant.Unreached),
	}}
	b.open(in, 1280)
	b.want(all("#listing mark", "textContent"), "<,0,puts,never();")
	b.want(all("#listing mark", "previousSibling?.textContent.slice(-4)"), " x ,x < ,    ,    ")
	b.want(all(".survivor", "closest('.row').dataset.line"), "2,2,6,8")
	b.want(all(".survivor ins", "textContent"), "<=,1,<img>")
	b.reads("#listing", "x <<= 0 || x < 0 ? -1 : 1; }#1 survives", "x < 0 || x < 01 ?",
		"#4 lost", "never();#5 unreached")

	// With only the toolbar on the screen, each step must still bring its mutant into sight.
	for _, number := range []string{"1", "3", "4", "1"} {
		b.eval(`byId("next-survivor").scrollIntoView({block: "end"})`)
		b.click("#next-survivor")
		b.want(all("mark.chosen", "dataset.mutants"), number)
		b.want(`document.querySelector(".survivor.chosen").getBoundingClientRect().bottom < innerHeight`, "true")
	}
}

// A browser that loads the page again must not put old choices into the boxes of a new listing.
func testBack(b tab) {
	b.open(generated(b, 4, 4, 2, 40, 2), 1280)
	b.eval(`["file", "test"].map((id) => { byId(id).selectedIndex = 1; byId(id).dispatchEvent(new Event("change")) })`)
	b.open(small(b), 1280)
	b.do(chromedp.NavigateBack())
	b.want(`byId("file").value == view.file.index && source.traces[byId("test").value] == view.trace`, "true")
}

func testTouch(b tab) {
	b.open(generated(b, 30, 30, 1, 400, 2), 390)
	b.click("#next-lost")
	b.want(`byId("detail").getBoundingClientRect().bottom <= innerHeight + 1 && byId("next-lost").getBoundingClientRect().top > 0`, "true")
	b.eval(`document.querySelector("#heat rect").dispatchEvent(new PointerEvent("pointerdown", {bubbles: true}))`)
	b.reads("#heat-reading", "src/unit0.c:1")
	b.eval(`document.querySelector("#curve .plot").dispatchEvent(new PointerEvent("click", {clientX: 0}))`)
	b.reads("#curve-reading", "0 tests")
}

func testNarrowAndDark(b tab) {
	b.open(troubled(b), 340)
	b.eval(all("details", "open = true"))
	b.want("document.documentElement.scrollWidth <= 340", "true")
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		check(b, err)
		backgrounds[b.eval("getComputedStyle(document.body).backgroundColor")] = true
	}
	if len(backgrounds) != 2 {
		b.Errorf("light and dark are both %v", backgrounds)
	}
}

func testOddSources(b tab) {
	for note, source := range map[string][]byte{"could not be read": nil, "lines that this file does not have": []byte("one\r\n\xfftwo\r\n")} {
		in := small(b)
		in.Coverage.Table.Files[0].Text = source
		b.open(in, 1280)
		b.reads("#source-note", note)
		b.want(all("#listing .mark", "id")+".length", "6")
	}
}

// A line of a template can have more branches than its row shows at once.
func testCrowdedLine(b tab) {
	in := generated(b, 2, 2, 1, 60, 1)
	for i := range in.Coverage.Table.Branches {
		in.Coverage.Table.Branches[i].Line, in.Coverage.Table.Branches[i].Number = 1, i
	}
	b.open(in, 1280)
	b.click("#listing .mark")
	b.want(all("#listing .mark", "dataset.branch")+".at(-1)", "23")
	b.click("#listing .more")
	b.want(all("#listing [aria-current]", "dataset.branch"), "24")
	b.do(chromedp.KeyEvent(kb.ArrowLeft))
	b.want("document.activeElement.dataset.branch", "23")
}

func testLargePage(b tab) {
	in := generated(b, 30, 30, 10, 100_000, 10)
	for i, file := range in.Coverage.Table.Files {
		in.Coverage.Table.Files[i].Text = bytes.ReplaceAll(file.Text, []byte("limit"), bytes.Repeat([]byte("<"), 20))
	}
	b.open(in, 1280)
	b.reads("#source-note", "no room for")
	b.click("#page-after")
	b.reads("#page-range", "Lines 501 to 1,000 of 5,000")
	b.want("document.querySelectorAll('*').length < 30000", "true")
}
