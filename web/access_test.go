package web_test

import (
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/inferencex/ixw/internal/demo"
)

const phoneWidth = 360

func (b *browser) tabTo(selector string) {
	b.Helper()
	for range 40 {
		if b.press(kb.Tab); evaluate[bool](b, `document.activeElement.matches(%s)`, selector) {
			return
		}
	}
	b.Fatalf("the Tab key does not reach %s", selector)
}

func keyboard(b *browser) {
	b.command("Emulation.setFocusEmulationEnabled", J{"enabled": true})
	b.open("/")
	b.press(kb.Tab)
	b.lists(":focus", "Skip to the content")
	b.tabTo("[name=q]")
	b.press(demo.ImageBump)
	b.leave(chromedp.KeyEvent(kb.Enter))

	b.tabTo("#axes summary")
	b.press(kb.Enter)
	b.tabTo("#axes select")
	b.tabTo("[data-mark]")
	b.shows(".tooltip", "Baseline: TP8 EP8, conc 4", "Throughput per GPU: 686.1 tok/s")
	b.press(kb.ArrowRight)
	b.shows(".tooltip", "conc 8", "Outlier")
	b.press(kb.Escape)
	b.counts(".tooltip[hidden]", 1)
	b.press(kb.Tab) // A chart takes one stop.
	b.counts(".side :focus", 1)

	x, y := b.pointAt(".plot g:last-child > .mark .target")
	perform(b, "hovering", chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	b.await(".tooltip:not([hidden])", "against the baseline: +18.9%")
}

func (b *browser) fitsWidth() {
	b.Helper()
	overflow := evaluate[int](b, `{
		document.querySelectorAll("details").forEach(fold => fold.open = true);
		document.documentElement.scrollWidth - document.documentElement.clientWidth }`)
	if overflow > 0 {
		b.Errorf("%s is %d pixels wider than the screen", b.address(), overflow)
	}
}

// faintTexts finds text whose contrast with what lies behind it is below the 4.5 that WCAG asks for.
const faintTexts = `{
	const luminance = colour => {
		const [r, g, b] = colour.match(/[\d.]+/g).map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = e => { const colour = getComputedStyle(e).backgroundColor; return colour.endsWith(", 0)") ? behind(e.parentElement) : colour };
	const hasText = e => e instanceof HTMLElement && [...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim());
	[...document.querySelectorAll("body *")].filter(hasText).filter(e => {
		const ratio = luminance(getComputedStyle(e).color) / luminance(behind(e));
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).slice(0, 3).map(e => e.outerHTML) }`

func everyViewIsUsable(b *browser) {
	for _, view := range everyView {
		b.open(view)
		b.isUsable()
	}
}

// isUsable looks at the open page on a phone.
func (b *browser) isUsable() {
	b.resize(phoneWidth)
	b.linksToData()
	b.fitsWidth()
	b.counts("h1", 1)
	b.counts(":is(input:not([type=hidden]), select, textarea):not([aria-label], label *)", 0)
	for scheme, page := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(14, 18, 24)"} {
		b.prefer(scheme)
		b.same("background in "+scheme, evaluate[[]string](b, `[getComputedStyle(document.body).backgroundColor]`), page)
		b.same("faint text in "+scheme, evaluate[[]string](b, faintTexts))
	}
}

func withoutScripts(b *browser) {
	b.allowScripts(false)
	b.open("/")
	b.submit("q", demo.ImageBump)
	b.counts(".tooltip", 0) // The script would have added it.
	b.lists(".answer .headline", "Pass", "Improved +25.7%", "Above threshold")
	b.shows(".plot .mark title", "Throughput per GPU: 1,177.7 tok/s")
	b.click("#axes summary")
	b.submit("y", "median_ttft")
	b.shows(".axis-title", "Median TTFT (ms)")

	b.follow(`.tabs a:last-of-type`)
	b.counts("#comment button[hidden]", 1)
	b.click("#comment summary")
	if !evaluate[bool](b, `{ const comment = document.querySelector("textarea"); comment.checkVisibility() && comment.value.includes("+25.7") }`) {
		b.Error("the comment cannot be read")
	}
}
