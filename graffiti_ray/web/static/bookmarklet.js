// The bookmark that brings the page being read to Try.

const MAX_BYTES = 10_000_000;

/** Runs inside the page that the user is reading, so it works behind a sign-in too. */
async function bookmarklet(address) {
  const selection = String(getSelection()).slice(0, 20000);
  const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  for (const part of copy.querySelectorAll("script, style, svg, link, img, iframe, input, textarea")) part.remove();
  const packed = new Blob([copy.outerHTML]).stream().pipeThrough(new CompressionStream("gzip"));
  const html = (await new Response(packed).bytes()).toBase64();
  /* Browsers open no address of over a megabyte. */
  const content = html.length < 900000 ? { html } : { text: document.body.innerText.slice(0, 50000) };
  const page = new URLSearchParams({ url: location.href, title: document.title, selection, ...content });
  open(`${address}#try?${page}`, "_blank", "noopener");
}

const call = `void (${bookmarklet})(${JSON.stringify(location.origin + location.pathname)})`;
export const BOOKMARKLET = `javascript:${encodeURIComponent(call)}`;

/** The HTML that the bookmarklet packed. Any site can link here, so its size is checked. */
export async function unpack(packed) {
  let size = 0;
  const limited = new TransformStream({
    transform(chunk, output) {
      output.enqueue(chunk);
      if ((size += chunk.length) > MAX_BYTES) output.terminate();
    },
  });
  const bytes = new Blob([Uint8Array.fromBase64(packed)]).stream();
  return new Response(bytes.pipeThrough(new DecompressionStream("gzip")).pipeThrough(limited)).text();
}
