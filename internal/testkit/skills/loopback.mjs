// Node loads this before the command line, whose origin is fixed. It sends that origin to ixw, and refuses any other.

import process from "node:process";

const publicOrigin = "https://inferencex.semianalysis.com";
const ownOrigin = `http://127.0.0.1:${Number(process.env.IXW_PORT)}`;
const realFetch = globalThis.fetch;

/** @type {typeof fetch} */
globalThis.fetch = async (input, options) => {
  const request = new Request(input, options);
  const url = new URL(request.url);
  if (url.origin !== publicOrigin) {
    throw new Error(`refused: ${url.origin} is not the origin that ixw stands in for`);
  }
  const response = await realFetch(ownOrigin + url.pathname + url.search, { ...options, redirect: "error" });
  return Object.defineProperty(response, "url", { value: request.url });
};
