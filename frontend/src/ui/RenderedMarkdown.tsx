import { type MouseEvent, memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { host } from "../api/host";
import { Output } from "./Output";

/** Only web addresses are links, and they open outside, since following one here would replace Belay. */
function Link({ href = "", children }: { href?: string; children?: ReactNode }) {
  if (!/^https?:\/\//i.test(href)) return children;
  const open = (event: MouseEvent) => {
    if (event.button > 1) return;
    event.preventDefault();
    host.openLink(href);
  };
  return (
    <a href={href} title={href} rel="noreferrer" onClick={open} onAuxClick={open}>
      {children}
    </a>
  );
}

const plugins = [remarkGfm];

const components: Components = {
  a: Link,
  // Loading an image would tell its server whatever the model put in the address.
  img: ({ src, alt }) => <Link href={src}>{alt ? `Image: ${alt}` : "Image"}</Link>,
  input: ({ checked }) => <input type="checkbox" aria-label="Done" checked={checked} disabled />,
  pre: ({ children }) => <Output>{children}</Output>,
};

export default memo(function RenderedMarkdown({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={plugins} components={components}>
      {text}
    </ReactMarkdown>
  );
});
