import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowDown } from "lucide-react";
import { useEffect, useState } from "react";
import { queryClient } from "../api/cache";
import { api } from "../api/client";
import { unsettled } from "../api/drafts";
import { useDrafts, useOutage } from "../api/feed";
import { joinPages, keepLatest } from "../api/merge";
import { activityQuery } from "../api/queries";
import type { Activity, Session } from "../api/types";
import { fromMessage } from "../memory/form";
import { AddMemoryDialog } from "../memory/MemoryDialogs";
import { Loading } from "../ui/Blank";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Line, Reply } from "./Line";
import { withToolLabel } from "./tools";
import { useFollow } from "./useFollow";
import "./activity.css";

/** While it follows the end, the list is cut back to this many items whenever it has doubled. */
const keptItems = 250;

function changeHeld(id: string, change: (held: Activity) => Activity) {
  queryClient.setQueryData(activityQuery(id).queryKey, (held) => held && change(held));
}

export function ActivityTab({ session }: { session: Session }) {
  const { data, error } = useQuery(activityQuery(session.session_id));
  const outage = useOutage();
  if (data) return <Transcript session={session} activity={data} error={outage ? null : error} />;
  return <div className="activity-lines">{error ? <ErrorNotice error={error} /> : <Loading />}</div>;
}

function Transcript({ session, activity, error }: { session: Session; activity: Activity; error: Error | null }) {
  const id = session.session_id;
  const { scroller, following, jumpToEnd } = useFollow(activity.first);
  const [remembering, setRemembering] = useState<string>();
  const earlier = useMutation({
    mutationFn: () => api.getActivity(id, { before: activity.first }),
    onSuccess: (page) => changeHeld(id, (held) => (held.first === page.last + 1 ? joinPages(held, page) : held)),
  });

  const overgrown = following && activity.items.length > 2 * keptItems;
  useEffect(() => {
    if (overgrown) changeHeld(id, (held) => keepLatest(held, keptItems));
  }, [overgrown, id]);

  return (
    <div className="activity">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit lets the keyboard scroll only what can take focus */}
      <div ref={scroller} className="activity-scroller" role="log" aria-label="Activity" aria-live="off" tabIndex={0}>
        <div className="activity-lines">
          {activity.first > 1 && (
            <Button data-earlier busy={earlier.isPending} onClick={() => earlier.mutate()}>
              Show earlier
            </Button>
          )}
          <ErrorNotice error={earlier.error} />
          {activity.items.map((item) => (
            <Line key={item.seq} item={item} onRemember={setRemembering} />
          ))}
          <InProgress session={session} activity={activity} />
          <ErrorNotice error={error} />
        </div>
      </div>
      {!following && (
        <Button onClick={jumpToEnd}>
          <ArrowDown />
          Jump to latest
        </Button>
      )}
      {remembering && (
        <AddMemoryDialog
          project={session.project}
          initial={fromMessage(remembering, session.title)}
          onClose={() => setRemembering(undefined)}
        />
      )}
    </div>
  );
}

/** Only this part is drawn again as tokens arrive. */
function InProgress({ session: { session_id, doing }, activity }: { session: Session; activity: Activity }) {
  const drafts = unsettled(useDrafts(session_id), activity.last, activity.items);
  return (
    <>
      {drafts.map(({ number, text, reasoning }) => (
        <Reply key={number} text={text} reasoning={reasoning} />
      ))}
      {doing && (
        <p className="row activity-doing">
          <span className="clip">
            {doing.verb} {doing.subject && <code>{withToolLabel(doing.subject)}</code>}
          </span>
        </p>
      )}
    </>
  );
}
