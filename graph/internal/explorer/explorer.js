/** The libraries in vendored/, which come without types. @type {any} */
const libraries = globalThis;
const { React, ReactDOM, GraphiQL } = libraries;
const element = React.createElement;

/** @type {{question: string, query: string}[]} */
const examples = JSON.parse(document.getElementById("examples")?.textContent ?? "[]");

/** Lists the questions. A click runs one in a new tab, so that nothing typed is lost. */
function Examples() {
  const { addTab, queryEditor } = GraphiQL.React.useEditorContext();
  /** @param {string} query */
  const open = (query) => {
    addTab();
    queryEditor.setValue(query);
  };
  return element("section", null,
    element("div", { className: "graphiql-doc-explorer-title" }, "Examples"),
    element("ul", { className: "examples" }, examples.map(({ question, query }) =>
      element("li", { key: question }, element("button", { type: "button", onClick: () => open(query) }, question)))),
    element("a", { href: "/graphql/licences.txt" }, "Licences"));
}

const examplesPlugin = { title: "Examples", icon: GraphiQL.React.StarIcon, content: Examples };

ReactDOM.createRoot(document.getElementById("graphiql")).render(
  element(GraphiQL, {
    fetcher: GraphiQL.createFetcher({ url: "/graphql", enableIncrementalDelivery: false }),
    defaultQuery: examples[0].query,
    plugins: [examplesPlugin],
    visiblePlugin: examplesPlugin,
  }, element(GraphiQL.Logo, null, element("a", { href: "/" }, "ixw"))));
