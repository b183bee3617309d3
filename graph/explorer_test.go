package graph_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/inferencex/ixw/internal/testkit/browsertest"
)

// useExplorer opens an example from the list, runs it, and reports what the page showed and loaded.
const useExplorer = `(async () => {
	const refused = [];
	new ReportingObserver((reports) => refused.push(...reports.map((r) => r.body.blockedURL)), { types: ["csp-violation"], buffered: true }).observe();
	const until = async (find) => {
		for (let tries = 0; !find(); tries++) {
			if (tries === 1500) throw new Error("never true: " + find);
			await new Promise((resolve) => setTimeout(resolve, 20));
		}
		return find();
	};
	const editor = (name) => document.querySelector(name + " .CodeMirror")?.CodeMirror;
	await until(() => editor(".graphiql-query-editor")?.getOption("lint").schema);
	const examples = document.querySelector("#questions");
	examples.selectedIndex = 14;
	examples.dispatchEvent(new Event("change", { bubbles: true }));
	await until(() => document.querySelector(".graphiql-tab-active")?.textContent.includes("Flagged"));
	document.querySelector(".graphiql-execute-button").click();
	const result = await until(() => editor(".result-window")?.getValue());
	return { examples: examples.length - 1, tabs: document.querySelectorAll(".graphiql-tab").length, refused, result: JSON.parse(result),
		outside: performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(location.origin)) };
})()`

func TestGraphiQLRunsAnExampleWithNoOutsideRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t, scenarios+"/image-bump")
	server := httptest.NewServer(s.handler)
	defer server.Close()

	tab, cancel := context.WithTimeout(browsertest.Tab(t), browsertest.Patience)
	defer cancel()
	if err := chromedp.Do(tab, chromedp.Navigate(server.URL+"/graphql")); err != nil {
		t.Fatal(err)
	}
	seen, err := chromedp.Run(tab, chromedp.Evaluate[J](useExplorer, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatal(err)
	}
	agree(t, seen, J{"examples": 23, "tabs": 2, "refused": []any{}, "outside": []any{},
		"result": J{"data": J{"flags": J{"nodes": []any{J{"kind": "dip", "point": J{"conc": 8}}}}}}})

	licences := s.send(t, http.MethodGet, "/graphql/licences.txt", nil).Body.String()
	for _, name := range []string{"graphiql", "react", "react-dom", "codemirror"} {
		if !strings.Contains(licences, "==== "+name+" ====\n\nMIT License") {
			t.Errorf("the licence of %s is not served", name)
		}
	}
}
