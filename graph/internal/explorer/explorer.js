/** The libraries in vendored/, which come without types. @type {any} */
const libraries = globalThis;
const { React, ReactDOM, GraphiQL } = libraries;
const element = React.createElement;

/** @type {{question: string, query: string}[]} */
const examples = JSON.parse(document.getElementById("examples")?.textContent ?? "[]");

/** Offers the questions. Each opens in a new tab, so that nothing typed is lost. */
function Examples() {
  const { addTab, queryEditor, tabs, activeTabIndex } = GraphiQL.React.useEditorContext();
  const [chosen, setChosen] = React.useState(null);
  // addTab empties the editor when React renders, which it may do twice. So the query is set until its tab has it.
  React.useEffect(() => {
    if (chosen === null) {
      return;
    }
    if (tabs[activeTabIndex].query === chosen) {
      setChosen(null);
    } else {
      queryEditor.setValue(chosen);
    }
  }, [chosen, queryEditor, tabs, activeTabIndex]);
  /** @param {{target: HTMLSelectElement}} event */
  const open = (event) => {
    addTab();
    setChosen(examples[Number(event.target.value)].query);
  };
  return element("select", { id: "questions", "aria-label": "Open an example", value: "", onChange: open },
    element("option", { value: "", disabled: true }, "Open an example"),
    examples.map(({ question }, index) => element("option", { key: question, value: index }, question)));
}

ReactDOM.createRoot(document.getElementById("graphiql")).render(
  element(GraphiQL, {
    fetcher: GraphiQL.createFetcher({ url: "/graphql", enableIncrementalDelivery: false }),
    defaultQuery: examples[0].query,
  }, element(GraphiQL.Logo, null,
    element(Examples),
    element("a", { href: "/graphql/licences.txt" }, "Licences"),
    element("a", { href: "/" }, "ixw"))));
