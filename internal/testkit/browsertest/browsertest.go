// Package browsertest starts a headless Chromium for a test.
package browsertest

import (
	"context"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Patience only ends a hang. Nothing waits it out.
const Patience = time.Minute

// With these features, every page would get a frame or process of its own, which is most of what loading one costs.
const costlyFeatures = "BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,PaintHolding,Translate"

// Tab finds Chromium or Chrome on the PATH, and opens a tab that lasts until the test ends.
// chromedp turns the sandbox off only for root, who cannot have one.
func Tab(t testing.TB) context.Context {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU,
		chromedp.WindowSize(1400, 800),
		chromedp.WSURLReadTimeout(Patience),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-features", costlyFeatures),
	})
	// Debian's build without a user interface takes far less time.
	if shell, err := exec.LookPath("chromium-headless-shell"); err == nil {
		options = append(options, chromedp.ExecPath(shell))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	if err := chromedp.Do(tab); err != nil {
		t.Fatalf("starting Chromium, which \"make chromium\" installs: %v", err)
	}
	return tab
}
