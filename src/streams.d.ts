// The browser page needs the DOM's types, and those hide what Bun adds to a stream.

interface ReadableStream {
  text(): Promise<string>;
}
