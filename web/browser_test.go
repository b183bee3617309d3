package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/inferencex/ixw/internal/testkit/browsertest"
)

// A browser is one tab of a headless Chromium, which fails its test on any message in the console.
type browser struct {
	*testing.T
	tab     context.Context
	console func() (chromedp.ConsoleMessage, error, bool)
	base    string
	// refused are the pages that were meant to have an error status, which Chromium logs.
	refused []string
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	tab, stop := context.WithCancel(browsertest.Tab(t))
	console, stopReading := iter.Pull2(chromedp.Console(tab))
	t.Cleanup(func() { stop(); stopReading() })
	return &browser{T: t, tab: tab, console: console}
}

// run gives a subtest the tab as a desktop has it, in light colours and with JavaScript.
func (b *browser) run(name string, test func(*browser)) {
	b.Run(name, func(t *testing.T) {
		sub := &browser{T: t, tab: b.tab, console: b.console, base: b.base}
		sub.resize(1280)
		sub.prefer("light")
		sub.allowScripts(true)
		defer sub.checkConsole()
		test(sub)
	})
}

// checkConsole reads up to a message of its own, so that none is still on its way.
func (b *browser) checkConsole() {
	const last = "end of the test"
	b.allowScripts(true)
	evaluate[any](b, `console.info(%s), null`, last)
	for {
		message, err, open := b.console()
		if err != nil || !open {
			b.Fatalf("reading the console: %v", err)
		}
		if message.Text == last {
			return
		}
		if message.Source != "network" || !slices.Contains(b.refused, message.URL) {
			b.Errorf("in the console: %s (%s)", message, message.URL)
		}
	}
}

func perform[T any](b *browser, what string, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.tab, browsertest.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.Fatalf("%s: %v", what, err)
	}
	return result
}

// evaluate fills the expression's verbs with JavaScript literals, and awaits its result.
func evaluate[T any](b *browser, expression string, args ...any) T {
	b.Helper()
	for i, arg := range args {
		literal, _ := json.Marshal(arg)
		args[i] = string(literal)
	}
	expression = fmt.Sprintf(expression, args...)
	return perform(b, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func (b *browser) command(method string, parameters J) {
	b.Helper()
	perform(b, method, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, cdp.Command[J, cdp.Empty]{Method: method}, parameters)
		return err
	}))
}

func (b *browser) resize(width int64) { perform(b, "resizing", chromedp.EmulateViewport(width, 800)) }

func (b *browser) prefer(scheme string) {
	b.command("Emulation.setEmulatedMedia", J{"features": []J{{"name": "prefers-color-scheme", "value": scheme}}})
}

func (b *browser) allowScripts(allowed bool) {
	b.command("Emulation.setScriptExecutionDisabled", J{"value": !allowed})
}

func (b *browser) open(path string) { b.Helper(); b.openStatus(http.StatusOK, path) }

func (b *browser) openStatus(want int, path string) {
	b.Helper()
	response := perform(b, "opening "+path, chromedp.NavigateResponse(b.base+path))
	if int(response.Status) != want {
		b.Fatalf("%s has status %d, want %d:\n%s", path, response.Status, want, b.text("body"))
	}
	if want >= http.StatusBadRequest {
		b.refused = append(b.refused, response.URL)
	}
}

// leave takes a step that loads another page, and waits for that.
func (b *browser) leave(step chromedp.Action[chromedp.Void]) {
	b.Helper()
	perform(b, "leaving "+b.address(), chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		response, err := chromedp.RunResponse(ctx, step)
		if err == nil && response.Status != http.StatusOK {
			err = fmt.Errorf("%s has status %d", response.URL, response.Status)
		}
		return err
	}))
}

// pointAt scrolls to an element, and returns its middle.
func (b *browser) pointAt(selector string) (x, y float64) {
	b.Helper()
	at := evaluate[[2]float64](b, `{
		const element = document.querySelector(%s);
		element.scrollIntoView({block: "center"});
		const box = element.getClientRects()[0];
		[box.x + box.width / 2, box.y + box.height / 2] }`, selector)
	return at[0], at[1]
}

func (b *browser) click(selector string) {
	b.Helper()
	perform(b, "clicking "+selector, chromedp.MouseClickXY(b.pointAt(selector)))
}

func (b *browser) follow(selector string) {
	b.Helper()
	b.leave(chromedp.MouseClickXY(b.pointAt(selector)))
}

func (b *browser) press(keys string) { b.Helper(); perform(b, "typing", chromedp.KeyEvent(keys)) }

// submit sets fields of one form, given as name and value in turn, and clicks its button.
func (b *browser) submit(fields ...string) {
	b.Helper()
	var field string
	for pair := range slices.Chunk(fields, 2) {
		field = fmt.Sprintf(`[name=%q]:not([type=hidden])`, pair[0])
		if got := evaluate[string](b, `{ const field = document.querySelector(%s); field.value = %s; field.value }`, field, pair[1]); got != pair[1] {
			b.Fatalf("%s does not take %q", field, pair[1])
		}
	}
	b.follow("form:has(" + field + ") button")
}

func (b *browser) address() string { return evaluate[string](b, `location.pathname + location.search`) }

// texts returns what each matching element shows, with its white space collapsed.
func (b *browser) texts(selector string) []string {
	b.Helper()
	return evaluate[[]string](b, `[...document.querySelectorAll(%s)].map(e => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim())`, selector)
}

func (b *browser) text(selector string) string {
	b.Helper()
	return strings.Join(b.texts(selector), "\n")
}

func (b *browser) attributes(selector, name string) []string {
	b.Helper()
	return evaluate[[]string](b, `[...document.querySelectorAll(%s)].map(e => e.getAttribute(%s))`, selector, name)
}

func (b *browser) shows(selector string, parts ...string) {
	b.Helper()
	text := b.text(selector)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.Errorf("%s: %s does not show %q, only:\n%.2000s", b.address(), selector, part, text)
		}
	}
}

func (b *browser) lists(selector string, want ...string) {
	b.Helper()
	b.same(selector, b.texts(selector), want...)
}

func (b *browser) same(what string, got []string, want ...string) {
	b.Helper()
	if !slices.Equal(got, want) {
		b.Errorf("%s: %s = %q, want %q", b.address(), what, got, want)
	}
}

func (b *browser) counts(selector string, want int) {
	b.Helper()
	if got := len(b.texts(selector)); got != want {
		b.Errorf("%s has %d of %s, want %d", b.address(), got, selector, want)
	}
}

// await waits for a text, across the page's own reloads.
func (b *browser) await(selector, part string) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.tab, browsertest.Patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		// A page that is being replaced answers with an error.
		text, _ := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q).innerText`, selector)))
		if strings.Contains(text, part) {
			return
		}
	}
	b.Fatalf("%s never showed %q, only %q", selector, part, b.text("body"))
}
