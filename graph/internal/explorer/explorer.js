/** The libraries in vendored/, which come without types. @type {any} */
const libraries = globalThis;
const { React, ReactDOM, GraphiQL } = libraries;
const element = React.createElement;

/** @type {{question: string, query: string}[]} */
const examples = JSON.parse(document.getElementById("examples")?.textContent ?? "[]");

/** Offers the questions. Each opens in a new tab, so that nothing typed is lost. */
function Examples() {
  const { addTab, queryEditor } = GraphiQL.React.useEditorContext();
  /** @param {{target: HTMLSelectElement}} event */
  const open = (event) => {
    const { query } = examples[Number(event.target.value)];
    addTab();
    queryEditor.setValue(query);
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
