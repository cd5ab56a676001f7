import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { host } from "../../api/host";
import type { Shipment } from "../../api/types";
import { Card } from "../../ui/Card";
import { CopyButton } from "../../ui/CopyButton";
import { plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { ReasonText } from "../../ui/ReasonText";
import { Mark, verdicts } from "../../ui/status";
import { TextWithCode } from "../../ui/TextWithCode";
import { Counts } from "../diff/Counts";
import "../diff/diff.css";
import "./shipping.css";

export function Branch({ name }: { name: string }) {
  return (
    <span className="branch">
      <GitBranch />
      <code className="clip" title={name}>
        {name}
      </code>
      <CopyButton label="Copy the branch’s name" text={name} />
    </span>
  );
}

export function Size({ changed, added, removed }: Pick<Shipment, "changed" | "added" | "removed">) {
  return (
    <>
      {plural(changed, "file")} <Counts added={added} removed={removed} />
    </>
  );
}

/** The address comes from a remote, so only a web address becomes a link. */
export function WebLink({ url, children }: { url: string; children: ReactNode }) {
  if (!/^https?:\/\//i.test(url)) return <code>{url}</code>;
  return (
    <a
      href={url}
      title={url}
      onClick={(event) => {
        event.preventDefault();
        host.openLink(url);
      }}
    >
      {children}
    </a>
  );
}

/** Where work was shipped, and what is known of the files there. */
export function ShipmentFacts({ made }: { made: Omit<Shipment, "outdated"> }) {
  const { branch, base, verdict, reason, url, pushed, commit } = made;
  const proof = made.proved_again
    ? "Its files are not those that the goal ended with, so the checks proved them again."
    : "It has exactly the files that were proven.";
  return (
    <>
      <div className="row wrap">
        <Branch name={branch} />
        <span className="dim">
          {base && `${made.behind ? "behind" : "on top of"} ${base} · `}
          <Size {...made} />
        </span>
      </div>
      <div>
        <b>
          <Mark look={verdicts[verdict]} />
        </b>
        <p className="verbatim">{reason ? <ReasonText reason={reason} /> : verdict === "proven" && proof}</p>
      </div>
      {made.notes?.map((note) => (
        <Notice key={note} tone="dim">
          <TextWithCode text={note} />
        </Notice>
      ))}
      <p className="dim">
        {made.provisional && "Made unattended, with no hooks or signature; Ship makes it again with both. "}
        {!pushed ? "It has not been pushed." : pushed === commit ? "Pushed." : "Its latest commit has not been pushed."}{" "}
        {url && <WebLink url={url}>{made.pull_request ? "See the pull request" : "Open a pull request"}</WebLink>}
      </p>
    </>
  );
}

export function ShipmentCard({ shipment }: { shipment: Shipment }) {
  return (
    <Card title="Branch">
      {shipment.outdated && <Notice tone="need">The work has gone on since. Ship again to update the branch.</Notice>}
      <ShipmentFacts made={shipment} />
    </Card>
  );
}
